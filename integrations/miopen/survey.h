// What the live library offers for a problem. The ranker gives the order and the vetoes, and the library the rest: a
// solver that it offers is a candidate even if the rules have never heard of it.
#pragma once

#include "engine/dispatch/offer.h"
#include "integrations/miopen/session.h"

namespace firstpick::exec {

// As Library::Survey. The state's mutex is held, and its Gpu is open.
Offers SurveyOffers(Session& session, HandleState& state, const Call& call, const Shape& shape, const Problem& problem,
                    bool thorough);

}  // namespace firstpick::exec
