// Text in aligned columns.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace firstpick {

class Table {
 public:
  // A title that starts with '>' aligns its column to the right.
  Table(std::initializer_list<std::string_view> titles);

  // One cell for each title.
  void AddRow(std::initializer_list<std::string_view> cells);
  void AppendTo(std::string& out) const;

 private:
  struct Column {
    size_t width = 0;
    bool to_the_right = false;
  };

  void AddCell(Column& column, std::string_view cell);

  std::vector<Column> columns_;
  std::string text_;  // all the cells, one after another
  std::vector<size_t> lengths_;
};

}  // namespace firstpick
