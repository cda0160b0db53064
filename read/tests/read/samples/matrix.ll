define <6 x float> @turn() {
  %t = call <6 x float> @llvm.matrix.transpose.v6f32(<6 x float> <float 0.0, float 1.0, float 2.0, float 3.0, float 4.0, float 5.0>, i32 2, i32 3)
  ret <6 x float> %t
}
