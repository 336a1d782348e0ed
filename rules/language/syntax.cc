#include "rules/language/syntax.h"

#include <algorithm>
#include <array>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick::rules {
namespace {

constexpr int kMaxNesting = 64;
// A chain such as a + b + c is as deep as it is long, and the compiler recurses over it.
constexpr int kMaxOperators = 500;

constexpr auto kKeywords = std::to_array<std::string_view>({"if", "then", "else", "and", "or", "not", "in"});

// Binding strength of the binary operators; `not` binds between kAnd and kComparison.
enum Level : uint8_t { kNone, kOr, kAnd, kComparison, kSum, kProduct, kUnary };

Level LevelOf(std::string_view token) {
  if (token.empty()) return kNone;
  if (token == "or") return kOr;
  if (token == "and") return kAnd;
  if (token == "in" || token == "==" || token == "!=" || token[0] == '<' || token[0] == '>') return kComparison;
  if (token == "+" || token == "-") return kSum;
  return token == "*" || token == "/" || token == "%" ? kProduct : kNone;
}

bool IsWordCharacter(char c) { return IsDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

size_t TokenLength(std::string_view text) {
  if (text.empty()) return 0;
  if (!IsWordCharacter(text[0])) {
    const bool pair = text.size() > 1 && (text[1] == '=' ? std::string_view("=!<>").find(text[0]) != text.npos
                                                         : text[1] == text[0] && (text[0] == '&' || text[0] == '|'));
    return pair ? 2 : 1;
  }
  const bool numeric = IsDigit(text[0]);
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const bool exponent_sign = numeric && text[length - 1] == 'e' && (text[length] == '-' || text[length] == '+');
    if (!IsWordCharacter(text[length]) && text[length] != '.' && !exponent_sign) break;
  }
  return length;
}

class Parser {
 public:
  explicit Parser(const SourceText& source) : source_(source), rest_(source.node->text) { Advance(); }

  absl::StatusOr<Syntax> ParseAll() {
    FP_ASSIGN_OR_RETURN(Syntax tree, ParseBinary(kOr));
    if (!token_.empty()) return Unexpected("an operator");
    return tree;
  }

 private:
  std::string_view Advance() {
    while (!rest_.empty() && IsSpace(rest_.front())) rest_.remove_prefix(1);
    const std::string_view previous = std::exchange(token_, rest_.substr(0, TokenLength(rest_)));
    rest_.remove_prefix(token_.size());
    return previous;
  }

  bool Accept(std::string_view token) { return token_ == token && !Advance().empty(); }

  absl::Status Expect(std::string_view token) { return Accept(token) ? absl::OkStatus() : Unexpected(Quoted(token)); }

  absl::Status Unexpected(std::string_view expected) const {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kSpellings = {
        {{"&&", "and"}, {"||", "or"}, {"!", "not"}, {"=", "=="}}};
    for (const auto& [written, meant] : kSpellings) {
      if (token_ == written) return source_.ErrorAt(token_, absl::StrFormat("write '%s' for '%s'", meant, written));
    }
    return source_.ErrorAt(token_, absl::StrFormat("expected %s, found %s", expected,
                                                   token_.empty() ? "the end of the expression" : Quoted(token_)));
  }

  absl::Status AddOperand(Syntax& parent, Level level) {
    if (++nesting_ > kMaxNesting) return source_.ErrorAt(token_, "the expression is nested more than 64 levels deep");
    FP_ASSIGN_OR_RETURN(parent.children.emplace_back(), ParseBinary(level));
    --nesting_;
    return absl::OkStatus();
  }

  absl::Status AddList(Syntax& parent, std::string_view open, std::string_view close) {
    FP_RETURN_IF_ERROR(Expect(open));
    do {
      FP_RETURN_IF_ERROR(AddOperand(parent, kOr));
    } while (Accept(","));
    return Expect(close);
  }

  Syntax StartOperator() { return {Syntax::Kind::kOperator, Advance(), {}}; }

  absl::StatusOr<Syntax> ParseBinary(Level least) {
    FP_ASSIGN_OR_RETURN(Syntax left, ParseOperand());
    for (Level level = LevelOf(token_); level >= least; level = LevelOf(token_)) {
      if (++operators_ > kMaxOperators) return source_.ErrorAt(token_, "the expression has more than 500 operators");
      Syntax operation = StartOperator();
      operation.children.reserve(2);
      operation.children.push_back(std::move(left));
      FP_RETURN_IF_ERROR(operation.token == "in" ? AddList(operation, "[", "]")
                                                 : AddOperand(operation, static_cast<Level>(level + 1)));
      if (level == kComparison && LevelOf(token_) == kComparison) {
        return source_.ErrorAt(token_, "comparisons do not chain; join them with 'and'");
      }
      left = std::move(operation);
    }
    return left;
  }

  absl::StatusOr<Syntax> ParseOperand() {
    if (token_ == "not" || token_ == "-") {
      Syntax operation = StartOperator();
      FP_RETURN_IF_ERROR(AddOperand(operation, operation.token == "not" ? kComparison : kUnary));
      return operation;
    }
    if (token_ == "if") {
      Syntax choice = StartOperator();
      for (const std::string_view keyword : {"then", "else"}) {
        FP_RETURN_IF_ERROR(AddOperand(choice, kOr));
        FP_RETURN_IF_ERROR(Expect(keyword));
      }
      FP_RETURN_IF_ERROR(AddOperand(choice, kOr));
      return choice;
    }
    FP_ASSIGN_OR_RETURN(Syntax base, ParsePrimary());
    if (token_ != "^") return base;
    Syntax power = StartOperator();
    power.children.push_back(std::move(base));
    FP_RETURN_IF_ERROR(AddOperand(power, kUnary));
    return power;
  }

  absl::StatusOr<Syntax> ParsePrimary() {
    if (Accept("(")) {
      Syntax group;
      FP_RETURN_IF_ERROR(AddOperand(group, kOr));
      FP_RETURN_IF_ERROR(Expect(")"));
      return std::move(group.children.front());
    }
    if (!token_.empty() && IsDigit(token_[0])) return Syntax{Syntax::Kind::kNumber, Advance(), {}};
    if (token_.starts_with('v') && token_.find('.') != token_.npos)
      return Syntax{Syntax::Kind::kVersion, Advance(), {}};
    if (!IsIdentifier(token_.substr(0, token_.find('.')))) return Unexpected("a value");
    Syntax name{Syntax::Kind::kName, Advance(), {}};
    if (token_ == "(") {
      name.kind = Syntax::Kind::kCall;
      FP_RETURN_IF_ERROR(AddList(name, "(", ")"));
    }
    return name;
  }

  SourceText source_;
  std::string_view rest_;
  std::string_view token_;
  int nesting_ = 0;
  int operators_ = 0;
};

}  // namespace

absl::Status SourceText::ErrorAt(std::string_view token, std::string_view cause) const {
  return document->ErrorAt(node->PositionOf(static_cast<size_t>(token.data() - node->text.data())), cause);
}

absl::StatusOr<Syntax> ParseExpression(const SourceText& source) {
  if (source.node->kind != YamlNode::Kind::kScalar) {
    return source.document->ErrorAt(source.node->position, "expected an expression");
  }
  return Parser(source).ParseAll();
}

bool IsIdentifier(std::string_view text) {
  return !text.empty() && !IsDigit(text[0]) && std::ranges::all_of(text, IsWordCharacter) &&
         std::ranges::find(kKeywords, text) == kKeywords.end();
}

}  // namespace firstpick::rules
