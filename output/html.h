// Self-contained HTML pages. A string becomes markup only by way of Html::Text, so users' text stays text.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace firstpick::output {

class Html {
 public:
  // The names of tags and attributes are literals; the values are escaped.
  using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

  static Html Text(std::string_view text);
  static Html Element(const char* tag, const Html& content, Attributes attributes = {});
  static Html Element(const char* tag, std::string_view text, Attributes attributes = {});

  // Appends an element.
  Html& Add(const char* tag, const Html& content, Attributes attributes = {});
  Html& Add(const char* tag, std::string_view text, Attributes attributes = {});
  Html& operator+=(const Html& more);

  const std::string& markup() const { return markup_; }

 private:
  std::string markup_;
};

// A table that sorts when a title is clicked.
class HtmlTable {
 public:
  struct Cell {
    std::string text;
    std::optional<double> order = std::nullopt;  // sorts by this number rather than by the text
  };

  // A title that starts with '>' aligns its column to the right.
  HtmlTable(std::initializer_list<std::string_view> titles);

  // One cell for each title. A click on the row, or on a link to `id`, shows `details` below it.
  void AddRow(std::initializer_list<Cell> cells, const Html& details = {}, const std::string& id = {});
  Html ToHtml() const;

 private:
  std::vector<const char*> classes_;
  std::vector<std::string> names_;  // a narrow screen shows them beside the cells
  Html titles_;
  Html rows_;
};

// Headline figures in a row, each a value and its label.
Html HtmlFigures(std::initializer_list<std::pair<std::string, std::string>> figures);

// A swatch for each of page.css's colours that is named.
Html Legend(std::initializer_list<const char*> colours);

// A length in an SVG's own units, to a tenth.
std::string SvgNumber(double value);
void AddSvgLabel(Html& svg, std::string_view text, double x, double y, const char* anchor);

// The whole document, with `title` as its heading, and page.css and page.js within it. It loads nothing.
std::string HtmlPage(std::string_view title, const Html& body);

}  // namespace firstpick::output
