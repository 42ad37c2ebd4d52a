#pragma once

namespace lodkit::detail {

template <class M>
concept IndexedMatrix = requires(const M& matrix) {
  static_cast<double>(matrix[0][0]);
};

template <class M>
concept CalledMatrix = requires(const M& matrix) {
  static_cast<double>(matrix(0, 0));
};

/// A flat array is neither, since nothing says whether rows or columns come first in it.
template <class M>
concept ReadableMatrix = IndexedMatrix<M> || CalledMatrix<M>;

template <class M>
concept OpenSceneGraphMatrix = requires(M matrix) {
  matrix.preMult(matrix);
};

template <class M>
concept DirectXMatrix = requires(M matrix) {
  matrix._41;
};

/// Of the matrix that acts on column vectors. Constant indices suit signed and unsigned parameters alike.
template <int Row, int Column, ReadableMatrix M>
double matrix_entry(const M& matrix) {
  if constexpr (IndexedMatrix<M>) {
    return static_cast<double>(matrix[Column][Row]);
  } else if constexpr (OpenSceneGraphMatrix<M> || DirectXMatrix<M>) {
    // These act on row vectors, so each is the transpose of the usual matrix.
    return static_cast<double>(matrix(Column, Row));
  } else {
    return static_cast<double>(matrix(Row, Column));
  }
}

/// Eigen's matrices and transforms tell their size. Any other is trusted.
template <class M>
bool is_four_by_four(const M& matrix) {
  if constexpr (requires { matrix.matrix().cols(); }) {
    return matrix.matrix().rows() == 4 && matrix.matrix().cols() == 4;
  } else {
    return true;
  }
}

}  // namespace lodkit::detail
