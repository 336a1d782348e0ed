#include "engine/io/table.h"

#include <algorithm>

#include "engine/base/text.h"

namespace firstpick {

Table::Table(std::initializer_list<std::string_view> titles) : columns_(titles.size()) {
  // `rank --batch` makes a table for each line; this holds a usual one.
  text_.reserve(1024);
  lengths_.reserve(128);
  for (std::string_view title : titles) {
    Column& column = columns_[lengths_.size()];
    column.to_the_right = ConsumePrefix(title, ">");
    AddCell(column, title);
  }
}

void Table::AddRow(std::initializer_list<std::string_view> cells) {
  auto column = columns_.begin();
  for (const std::string_view cell : cells) AddCell(*column++, cell);
}

void Table::AddCell(Column& column, std::string_view cell) {
  column.width = std::max(column.width, cell.size());
  lengths_.push_back(cell.size());
  text_ += cell;
}

void Table::AppendTo(std::string& out) const {
  constexpr size_t kGap = 2;
  size_t row_width = 0;
  for (const Column& column : columns_) row_width += column.width + kGap;
  const char* cell = text_.data();
  for (auto length = lengths_.begin(); length != lengths_.end();) {
    size_t start = out.size();
    size_t end_of_text = start;
    out.append(row_width, ' ');
    for (const Column& column : columns_) {
      const size_t at = column.to_the_right ? start + column.width - *length : start;
      std::copy_n(cell, *length, &out[at]);
      if (*length > 0) end_of_text = at + *length;
      cell += *length++;
      start += column.width + kGap;
    }
    out.resize(end_of_text);
    out += '\n';
  }
}

}  // namespace firstpick
