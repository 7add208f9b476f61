// Times cuBLAS's plain f32 GEMM (no TF32) as `tl-lint selftest` times its own: the same kind of
// values, and the median of 11 rounds by the host's clock. Prints the best GFLOP/s of the four
// pairs of transposes.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include <cublas_v2.h>
#include <cuda_runtime.h>

static void check(int status) {
  if (status != 0) {
    std::fprintf(stderr, "CUDA or cuBLAS failed with status %d\n", status);
    std::exit(1);
  }
}

int main() {
  const int n = 4096;
  const float alpha = 1, beta = 0;
  std::mt19937 random;
  std::vector<float> values(n * n);
  float* matrices[3];
  for (float*& matrix : matrices) {
    for (float& value : values) value = static_cast<float>(random() % 5) - 2;
    check(cudaMalloc(&matrix, sizeof(float) * values.size()));
    check(cudaMemcpy(matrix, values.data(), sizeof(float) * values.size(), cudaMemcpyHostToDevice));
  }
  cublasHandle_t handle;
  check(cublasCreate(&handle));
  check(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));

  double best = 0;
  for (cublasOperation_t a : {CUBLAS_OP_N, CUBLAS_OP_T}) {
    for (cublasOperation_t b : {CUBLAS_OP_N, CUBLAS_OP_T}) {
      std::vector<double> seconds(11);
      for (double& round : seconds) {
        const auto start = std::chrono::steady_clock::now();
        check(cublasSgemm(handle, a, b, n, n, n, &alpha, matrices[0], n, matrices[1], n, &beta, matrices[2], n));
        check(cudaDeviceSynchronize());
        round = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      }
      std::sort(seconds.begin(), seconds.end());
      best = std::max(best, 2.0 * n * n * n / seconds[seconds.size() / 2] / 1e9);
    }
  }
  std::printf("%.1f\n", best);
}
