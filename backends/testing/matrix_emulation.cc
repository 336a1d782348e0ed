#include "backends/testing/matrix_emulation.h"

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <deque>
#include <utility>
#include <vector>

#include "backends/cpu/work_item.h"

namespace firstpick::emulation {
namespace {

// Where an element is: in which lane, and which of that lane's elements, counted from its first register's low bits.
struct Where {
  int lane, element;
};

// D[i][j] += A[i][k] B[k][j], over 16 values of k.
struct Layout {
  int lanes, rows, columns;
  Where (*a)(int i, int k);
  Where (*b)(int k, int j);
  Where (*d)(int i, int j);
  bool halves_apart = false;  // lanes from 16 on multiply their own copies of A and B
};

// In the PTX manual's words, lane 4g + t is thread t of group g.
constexpr Layout kMma = {32,
                         16,
                         8,
                         [](int i, int k) { return Where{i % 8 * 4 + k % 8 / 2, k / 8 * 4 + i / 8 * 2 + k % 2}; },
                         [](int k, int j) { return Where{j * 4 + k % 8 / 2, k / 8 * 2 + k % 2}; },
                         [](int i, int j) { return Where{i % 8 * 4 + j / 2, i / 8 * 2 + j % 2}; }};

constexpr Layout kMfma = {64,
                          16,
                          16,
                          [](int i, int k) { return Where{k / 4 * 16 + i, k % 4}; },
                          [](int k, int j) { return Where{k / 4 * 16 + j, k % 4}; },
                          [](int i, int j) { return Where{i / 4 * 16 + j, i % 4}; }};

constexpr Layout kWmma11 = {32,
                            16,
                            16,
                            [](int i, int k) { return Where{i, k}; },
                            [](int k, int j) { return Where{j, k}; },
                            [](int i, int j) { return Where{i % 2 * 16 + j, i / 2}; },
                            true};

constexpr Layout kWmma12 = {32,
                            16,
                            16,
                            [](int i, int k) { return Where{k / 4 % 2 * 16 + i, k / 8 * 4 + k % 4}; },
                            [](int k, int j) { return Where{k / 4 % 2 * 16 + j, k / 8 * 4 + k % 4}; },
                            [](int i, int j) { return Where{i / 8 * 16 + j, i % 8}; }};

constexpr Layout kDpas = {16,
                          8,
                          16,
                          [](int i, int k) { return Where{k, i}; },
                          [](int k, int j) { return Where{j, k}; },
                          [](int i, int j) { return Where{j, i}; }};

using Registers = std::array<const void*, 256>;  // of each work-item

uint32_t ReadBits(const Registers& registers, int first_lane, Where where) {
  uint16_t bits = 0;
  std::memcpy(
      &bits,
      static_cast<const uint16_t*>(registers.at(static_cast<size_t>(first_lane) + static_cast<size_t>(where.lane))) +
          where.element,
      sizeof bits);
  return bits;
}

float Read(const Registers& registers, int first_lane, Where where) {
  return std::bit_cast<float>(ReadBits(registers, first_lane, where) << 16);
}

void Execute(const Layout& layout, float* sums, const void* a, const void* b) {
  thread_local Registers all_a, all_b;
  const int thread = cpu::work_item.thread, lane = thread % layout.lanes;
  all_a.at(static_cast<size_t>(thread)) = a;
  all_b.at(static_cast<size_t>(thread)) = b;
  cpu::Barrier();
  const int first_lane = thread - lane + (layout.halves_apart ? lane / 16 * 16 : 0);
  for (int i = 0; i < layout.rows; ++i) {
    for (int j = 0; j < layout.columns; ++j) {
      const Where result = layout.d(i, j);
      for (int k = 0; k < 16 && result.lane == lane; ++k) {
        sums[result.element] += Read(all_a, first_lane, layout.a(i, k)) * Read(all_b, first_lane, layout.b(k, j));
      }
    }
  }
  cpu::Barrier();
}

// Each lane loads one column of a block. Outside the matrix it is zero.
uint16_t LoadElement(const uint16_t* base, int width, int height, int x, int y) {
  const int columns = (width + 1) / 2, column = x + cpu::work_item.thread % 16;
  return column < columns && y <= height ? base[y * columns + column] : 0;
}

struct Copy {
  void* to;
  const void* from;  // null for zeros
  size_t bytes;
};

struct Copies {
  std::vector<Copy> open;
  std::deque<std::vector<Copy>> ended;
};

Copies& OwnCopies() {
  thread_local std::array<Copies, 256> all;
  return all.at(static_cast<size_t>(cpu::work_item.thread));
}

}  // namespace

// Lanes 8i to 8i + 7 name the rows of the i-th matrix. Lane 4g + t gets elements 2t and 2t + 1 of row or column g.
void MMA::LoadMatrices(unsigned* to, const void* row, int transposed) {
  thread_local Registers rows;
  const int thread = cpu::work_item.thread, lane = thread % 32;
  rows.at(static_cast<size_t>(thread)) = row;
  cpu::Barrier();
  for (int i = 0; i < 4; ++i) {
    const auto element = [&](int at) {
      return ReadBits(rows, thread - lane + 8 * i, transposed != 0 ? Where{at, lane / 4} : Where{lane / 4, at});
    };
    to[i] = element(lane % 4 * 2) | element(lane % 4 * 2 + 1) << 16;
  }
  cpu::Barrier();
}

void MMA::CopyRun(void* to, const void* from, int bytes, int exists) {
  const Copy& copy = OwnCopies().open.emplace_back(Copy{to, exists != 0 ? from : nullptr, static_cast<size_t>(bytes)});
  std::memset(to, 0xFF, copy.bytes);
}

void MMA::EndCopies() { OwnCopies().ended.push_back(std::exchange(OwnCopies().open, {})); }

void MMA::AwaitCopies(size_t unfinished) {
  constexpr std::array<char, 16> kZeros{};
  for (auto& ended = OwnCopies().ended; ended.size() > unfinished; ended.pop_front()) {
    for (const auto& [to, from, bytes] : ended.front()) std::memcpy(to, from != nullptr ? from : kZeros.data(), bytes);
  }
}

void MMA::Issue(float* sums, const unsigned* a, const unsigned* b) { Execute(kMma, sums, a, b); }
void MFMA::Issue(float* sums, const uint16_t* a, const uint16_t* b) { Execute(kMfma, sums, a, b); }
void WMMA_11::Issue(float* sums, const uint16_t* a, const uint16_t* b) { Execute(kWmma11, sums, a, b); }
void WMMA_12::Issue(float* sums, const uint16_t* a, const uint16_t* b) { Execute(kWmma12, sums, a, b); }
void DPAS::Issue(float* sums, const uint16_t* a, const unsigned* b) { Execute(kDpas, sums, a, b); }

void DPAS::LoadRows(uint16_t* to, const uint16_t* base, int width, int height, int x, int y) {
  for (int i = 0; i < 8; ++i) to[i] = LoadElement(base, width, height, x, y + i);
}

void DPAS::LoadPairs(unsigned* to, const uint16_t* base, int width, int height, int x, int y) {
  for (int i = 0; i < 8; ++i) {
    to[i] = LoadElement(base, width, height, x, y + 2 * i) |
            unsigned{LoadElement(base, width, height, x, y + 2 * i + 1)} << 16;
  }
}

}  // namespace firstpick::emulation
