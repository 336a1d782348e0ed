#include "output/html.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "engine/base/real_text.h"
#include "engine/base/text.h"
#include "output/page_css.h"
#include "output/page_js.h"

namespace firstpick::output {

Html Html::Text(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  constexpr std::array<std::string_view, kSpecial.size()> kEntities = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  Html html;
  for (const char c : text) {
    if (const size_t special = kSpecial.find(c); special != std::string_view::npos) {
      html.markup_ += kEntities[special];
    } else {
      html.markup_ += static_cast<unsigned char>(c) < ' ' && !IsSpace(c) ? '?' : c;
    }
  }
  return html;
}

Html Html::Element(const char* tag, const Html& content, Attributes attributes) {
  return std::move(Html().Add(tag, content, attributes));
}

Html Html::Element(const char* tag, std::string_view text, Attributes attributes) {
  return Element(tag, Text(text), attributes);
}

Html& Html::Add(const char* tag, const Html& content, Attributes attributes) {
  markup_.append("<").append(tag);
  for (const auto& [name, value] : attributes) {
    if (!value.empty()) absl::StrAppendFormat(&markup_, " %s=\"%s\"", name, Text(value).markup_);
  }
  absl::StrAppendFormat(&markup_, ">%s</%s>", content.markup_, tag);
  return *this;
}

Html& Html::Add(const char* tag, std::string_view text, Attributes attributes) {
  return Add(tag, Text(text), attributes);
}

Html& Html::operator+=(const Html& more) {
  markup_ += more.markup_;
  return *this;
}

HtmlTable::HtmlTable(std::initializer_list<std::string_view> titles) {
  for (std::string_view title : titles) {
    classes_.push_back(ConsumePrefix(title, ">") ? "right" : "");
    names_.emplace_back(title);
    titles_.Add("th", Html::Element("button", title), {{"class", classes_.back()}});
  }
}

void HtmlTable::AddRow(std::initializer_list<Cell> cells, const Html& details, const std::string& id) {
  constexpr size_t kLongestUnbroken = 20;
  Html row;
  size_t column = 0;
  for (const Cell& cell : cells) {
    // Else a narrow column breaks "system-db" at its hyphen.
    const Html text = cell.text.size() <= kLongestUnbroken ? Html::Element("span", cell.text, {{"class", "unbroken"}})
                                                           : Html::Text(cell.text);
    row.Add("td", text,
            {{"class", classes_.at(column)},
             {"data-name", cell.text.empty() ? "" : names_[column]},
             {"data-order", cell.order ? absl::StrFormat("%.9g", *cell.order) : ""}});
    ++column;
  }
  const bool opens = !details.markup().empty();
  Html group = Html::Element("tr", row, {{"class", opens ? "opens" : ""}, {"tabindex", opens ? "0" : ""}});
  if (opens) {
    group.Add("tr", Html::Element("td", details, {{"colspan", std::to_string(column)}}), {{"class", "details"}});
  }
  // A row and its details share a body, so that they move together.
  rows_.Add("tbody", group, {{"id", id}}) += Html::Text("\n");
}

Html HtmlTable::ToHtml() const {
  Html table = Html::Element("thead", Html::Element("tr", titles_));
  table += rows_;
  return Html::Element("div", Html::Element("table", table), {{"class", "scrolls"}});
}

Html HtmlFigures(std::initializer_list<std::pair<std::string, std::string>> figures) {
  Html row;
  for (const auto& [value, label] : figures) row.Add("div", Html::Element("b", value).Add("span", label));
  return Html::Element("div", row, {{"class", "figures"}});
}

Html Legend(std::initializer_list<const char*> colours) {
  Html legend;
  for (const std::string colour : colours) {
    const Html swatch =
        Html::Element("i", "", {{"class", colour}}).Add("span", colour == "interval" ? "80% interval" : colour);
    legend.Add("span", swatch, {{"class", "unbroken"}});
  }
  return Html::Element("p", legend, {{"class", "legend muted right"}});
}

std::string SvgNumber(double value) { return FormatReal(std::round(10 * value) / 10); }

void AddSvgLabel(Html& svg, std::string_view text, double x, double y, const char* anchor) {
  svg.Add("text", text, {{"x", SvgNumber(x)}, {"y", SvgNumber(y)}, {"text-anchor", anchor}});
}

std::string HtmlPage(std::string_view title, const Html& body) {
  return absl::StrFormat(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>%1$s</title>
<style>
%2$s</style>
</head>
<body>
<h1>%1$s</h1>
%3$s
<script>
%4$s</script>
</body>
</html>
)",
                         Html::Text(title).markup(), PageCss(), body.markup(), PageJs());
}

}  // namespace firstpick::output
