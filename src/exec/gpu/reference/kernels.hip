// The reference GEMM for GPUs. This one source is compiled at run time by hipRTC and by NVRTC, so
// it includes no header and uses nothing that only one of them has.
//
// It works as the CPU reference does, in the same order of operations: `pack` decodes A and B into
// padded panels, `multiply` sums in the order of k, and `finish` applies the epilogue in double.
// Only `multiply` is cubic, and it knows nothing of types, transposes or edges.
//
// The host defines:
//   NUMBER   the type of the sums: float, double or int
//   TILE     the rows and columns of sums that one workgroup computes
//   DEPTH    how much of k a workgroup holds in shared memory at a time
//   THREADS  the size of a workgroup

typedef NUMBER Number;
typedef unsigned long long u64;

// ---- Elements ----

// In the order of the host's `Element` and `Activation`. As u64, every argument is eight bytes.
enum Element : u64 { F64, F32, XF32, F16, BF16, F8, BF8, F8_FNUZ, BF8_FNUZ, I8, I32, COMPLEX_F32, COMPLEX_F64 };
enum Activation : u64 { NONE, RELU, CLAMP, GELU, SILU };

constexpr unsigned XF32_MASK = 0xffffe000;

// A float of 8 or 16 bits. The code after `largest` is infinity, unless it is `nan`.
struct Narrow {
  unsigned bits, mantissa_bits, bias, largest, nan;
};

static __device__ Narrow narrow_format(Element element) {
  switch (element) {
    case F16: return {16, 10, 15, 0x7bff, 0x7e00};
    case BF16: return {16, 7, 127, 0x7f7f, 0x7fc0};
    case F8: return {8, 3, 7, 0x7e, 0x7f};
    case BF8: return {8, 2, 15, 0x7b, 0x7e};
    case F8_FNUZ: return {8, 3, 8, 0x7f, 0x80};
    default: return {8, 2, 16, 0x7f, 0x80};
  }
}

static __device__ double power_of_two(int exponent) {
  return __longlong_as_double((long long)(exponent + 1023) << 52);
}

static __device__ double decode_narrow(Narrow format, unsigned code) {
  const unsigned sign = 1u << (format.bits - 1), magnitude = code & (sign - 1);
  const unsigned exponent = magnitude >> format.mantissa_bits, one = 1u << format.mantissa_bits;
  double value;
  if (code == format.nan || magnitude == format.nan || magnitude > format.largest + 1) {
    value = __uint_as_float(0x7fc00000);
  } else if (magnitude > format.largest) {
    value = __uint_as_float(0x7f800000);
  } else {
    const unsigned significand = exponent ? one + magnitude % one : magnitude;
    value = significand * power_of_two((int)((exponent ? exponent : 1) - format.bias - format.mantissa_bits));
  }
  return code & sign ? -value : value;
}

// Rounds to nearest with ties to even. A finite number saturates in the 8-bit formats.
static __device__ unsigned encode_narrow(Narrow format, double x) {
  if (x != x) return format.nan;
  const u64 bits = __double_as_longlong(x);
  const int lowest = 1 - (int)format.bias, own = (int)(bits >> 52 & 0x7ff) - 1023;
  const int exponent = own < lowest ? lowest : own;
  const bool saturates = format.bits == 8 && own != 1024;
  const double significand = rint(fabs(x) * power_of_two((int)format.mantissa_bits - exponent));
  const double code = significand + ((exponent - lowest) << format.mantissa_bits);
  const unsigned magnitude = (unsigned)fmin(code, (double)(format.largest + !saturates));
  const unsigned sign = 1u << (format.bits - 1);
  const bool has_sign = magnitude != 0 || format.nan != sign;
  return bits >> 63 && has_sign ? magnitude | sign : magnitude;
}

static __device__ int saturate_integer(double x, double largest) {
  return x != x ? 0 : (int)fmin(fmax(rint(x), -largest - 1), largest);
}

// An operand, indexed by row, column and batch. Strides are in bytes; `data` is null if the
// problem has no such operand. `part` is 1 for the imaginary part of a complex element.
struct View {
  char* data;
  u64 row_stride, column_stride, batch_stride;
  Element element;

  __device__ bool is_complex() const { return element == COMPLEX_F32 || element == COMPLEX_F64; }

  __device__ char* at(u64 row, u64 column, u64 batch) const {
    return data + row * row_stride + column * column_stride + batch * batch_stride;
  }

  __device__ double load(const char* from, int part = 0) const {
    switch (element) {
      case F64: case COMPLEX_F64: return ((const double*)from)[part];
      case F32: case COMPLEX_F32: return ((const float*)from)[part];
      case XF32: return __uint_as_float(*(const unsigned*)from & XF32_MASK);
      case I8: return *(const signed char*)from;
      case I32: return *(const int*)from;
      case F16: case BF16: return decode_narrow(narrow_format(element), *(const unsigned short*)from);
      default: return decode_narrow(narrow_format(element), *(const unsigned char*)from);
    }
  }

  __device__ void store(char* to, double x, int part = 0) const {
    switch (element) {
      case F64: case COMPLEX_F64: ((double*)to)[part] = x; break;
      case F32: case COMPLEX_F32: ((float*)to)[part] = (float)x; break;
      case XF32: *(unsigned*)to = __float_as_uint((float)x) & XF32_MASK; break;
      case I8: *(signed char*)to = (signed char)saturate_integer(x, 127.0); break;
      case I32: *(int*)to = saturate_integer(x, 2147483647.0); break;
      case F16: case BF16: *(unsigned short*)to = (unsigned short)encode_narrow(narrow_format(element), x); break;
      default: *(unsigned char*)to = (unsigned char)encode_narrow(narrow_format(element), x);
    }
  }
};

// ---- Packing ----

// A line is a row of A or a column of B. A panel holds TILE lines: their values for k = 0, then
// those for k = 1, and so on, in whole stages of DEPTH. What lies outside the matrix is 0.
//
// A complex product is done as a real one of twice the height and depth: an element of A becomes
// the block [[re, -im], [im, re]], and one of B the column [re, im].
struct PackArguments {
  View source;  // a row for each line, and a column for each k
  Number* packed;
  u64 lines, depth, panels, stages;
  u64 is_a, conjugate;
};

static __device__ double packed_value(const PackArguments& p, u64 line, u64 k, u64 batch) {
  if (line >= p.lines || k >= p.depth) return 0;
  if (!p.source.is_complex()) return p.source.load(p.source.at(line, k, batch));
  const bool is_lower = p.is_a && line % 2;
  const bool is_imaginary = is_lower != (k % 2 == 1);
  const double value = p.source.load(p.source.at(p.is_a ? line / 2 : line, k / 2, batch), is_imaginary);
  const bool is_negated = (p.is_a && !is_lower) != (p.conjugate != 0);
  return is_imaginary && is_negated ? -value : value;
}

// A workgroup for each stage of each panel of each batch.
extern "C" __global__ void __launch_bounds__(THREADS) pack(const PackArguments p) {
  // The odd length keeps a column out of a single bank.
  __shared__ Number stage[DEPTH][TILE + 1];
  const unsigned block = blockIdx.x, panel = block / (unsigned)p.stages;
  const u64 first_k = (u64)(block % (unsigned)p.stages) * DEPTH;
  const u64 first_line = (u64)(panel % (unsigned)p.panels) * TILE, batch = panel / (unsigned)p.panels;

  // Neighbouring threads read neighbouring elements, whichever way the source is stored.
  const bool along_k = p.source.column_stride < p.source.row_stride;
  for (unsigned i = threadIdx.x; i < DEPTH * TILE; i += THREADS) {
    const unsigned k = along_k ? i % DEPTH : i / TILE, line = along_k ? i / DEPTH : i % TILE;
    stage[k][line] = (Number)packed_value(p, first_line + line, first_k + k, batch);
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < DEPTH * TILE; i += THREADS) {
    p.packed[(u64)block * DEPTH * TILE + i] = stage[i / TILE][i % TILE];
  }
}

// ---- The product ----

// Four adjacent numbers, which move in one wide access.
struct alignas(16) Quad {
  Number at[4];
};

constexpr int LINE_QUADS = TILE / 4;
constexpr int STAGE_QUADS = DEPTH * LINE_QUADS;
constexpr int COPIES = STAGE_QUADS / THREADS;
// Threads form a square. Each sums two quads of rows by two quads of columns, half a tile apart.
constexpr int SIDE = LINE_QUADS / 2;
static_assert(SIDE * SIDE == THREADS && COPIES * THREADS == STAGE_QUADS, "the tile must suit the workgroup");

inline __device__ float add_product(float sum, float a, float b) { return fmaf(a, b, sum); }
inline __device__ double add_product(double sum, double a, double b) { return fma(a, b, sum); }
inline __device__ int add_product(int sum, int a, int b) { return (int)((unsigned)sum + (unsigned)a * (unsigned)b); }

struct MultiplyArguments {
  const Quad *a, *b;
  Quad* sums;  // column-major, in whole tiles
  u64 a_panels, b_panels, stages;
};

// A workgroup for each tile of each batch. While it works on one stage in shared memory, the next
// is on its way there through registers. The second bound has the compiler leave registers for
// another workgroup, which fills the waits of this one; sums in double take too many for that.
extern "C" __global__ void __launch_bounds__(THREADS, 8 / sizeof(Number)) multiply(const MultiplyArguments p) {
  __shared__ Quad shared_a[2][STAGE_QUADS], shared_b[2][STAGE_QUADS];
  const unsigned thread = threadIdx.x, stages = (unsigned)p.stages;
  const unsigned tile_row = blockIdx.x % (unsigned)p.a_panels, b_panel = blockIdx.x / (unsigned)p.a_panels;
  const u64 a_panel = b_panel / (unsigned)p.b_panels * p.a_panels + tile_row;
  const Quad* a = p.a + a_panel * stages * STAGE_QUADS + thread;
  const Quad* b = p.b + (u64)b_panel * stages * STAGE_QUADS + thread;
  const unsigned row = thread % SIDE, column = thread / SIDE;

#pragma unroll
  for (int i = 0; i < COPIES; i++) {
    shared_a[0][i * THREADS + thread] = a[i * THREADS];
    shared_b[0][i * THREADS + thread] = b[i * THREADS];
  }
  __syncthreads();

  Quad sums[8][2] = {};
  for (unsigned stage = 0; stage < stages; stage++) {
    // The last stage fetches itself again, which is cheaper than a branch.
    const int step = stage + 1 < stages ? STAGE_QUADS : 0, now = stage % 2;
    a += step;
    b += step;
    Quad next_a[COPIES], next_b[COPIES];
#pragma unroll
    for (int i = 0; i < COPIES; i++) {
      next_a[i] = a[i * THREADS];
      next_b[i] = b[i * THREADS];
    }
#pragma unroll
    for (int k = 0; k < DEPTH; k++) {
      const Quad* line_a = &shared_a[now][k * LINE_QUADS];
      const Quad* line_b = &shared_b[now][k * LINE_QUADS];
      const Quad from_a[2] = {line_a[row], line_a[row + SIDE]};
      const Quad from_b[2] = {line_b[column], line_b[column + SIDE]};
#pragma unroll
      for (int j = 0; j < 8; j++) {
#pragma unroll
        for (int n = 0; n < 8; n++) {
          // Down one column and up the next, each product shares a factor with the one before.
          const int i = j % 2 ? 7 - n : n;
          Number& sum = sums[j][i / 4].at[i % 4];
          sum = add_product(sum, from_a[i / 4].at[i % 4], from_b[j / 4].at[j % 4]);
        }
      }
    }
#pragma unroll
    for (int i = 0; i < COPIES; i++) {
      shared_a[1 - now][i * THREADS + thread] = next_a[i];
      shared_b[1 - now][i * THREADS + thread] = next_b[i];
    }
    __syncthreads();
  }

#pragma unroll
  for (int j = 0; j < 8; j++) {
    const u64 whole_column = (u64)b_panel * TILE + (column + j / 4 * SIDE) * 4 + j % 4;
    Quad* to = p.sums + (whole_column * p.a_panels + tile_row) * LINE_QUADS + row;
    to[0] = sums[j][0];
    to[SIDE] = sums[j][1];
  }
}

// ---- The epilogue ----

struct Complex {
  double re, im;

  __device__ Complex operator*(Complex by) const { return {re * by.re - im * by.im, re * by.im + im * by.re}; }
};

struct FinishArguments {
  // In the order of the host's `Operand`. C is absent while beta is 0.
  View c, d, e, bias, scale_a, scale_b, scale_c, scale_d, alpha_vector;
  const Number* sums;
  u64 rows, columns, a_panels, b_panels;
  Complex alpha, beta;
  Activation activation;
  double low, high;
};

static __device__ double activate(const FinishArguments& p, double x) {
  switch (p.activation) {
    case RELU: return fmax(x, 0.0);
    case CLAMP: return fmax(fmin(x, p.high), p.low);
    case GELU: return x / (1 + exp(-2 * (0.7978845608028654 * (x + 0.044715 * x * x * x))));
    case SILU: return x / (1 + exp(-x));
    default: return x;
  }
}

static __device__ void finish_real(const FinishArguments& p, double sum, u64 row, u64 column, u64 batch) {
  const auto load = [&](const View& view) { return view.load(view.at(row, column, batch)); };
  const auto scaled = [&](double x, const View& scale) { return scale.data ? x * load(scale) : x; };
  double value = scaled(scaled(scaled(sum, p.scale_a), p.scale_b), p.alpha_vector) * p.alpha.re;
  if (p.c.data) value += scaled(load(p.c), p.scale_c) * p.beta.re;
  if (p.bias.data) value += load(p.bias);
  if (p.e.data) p.e.store(p.e.at(row, column, batch), value);
  p.d.store(p.d.at(row, column, batch), scaled(activate(p, value), p.scale_d));
}

static __device__ void finish_complex(const FinishArguments& p, Complex sum, u64 row, u64 column, u64 batch) {
  Complex value = sum * p.alpha;
  if (p.c.data) {
    const char* from = p.c.at(row, column, batch);
    const Complex c = Complex{p.c.load(from), p.c.load(from, 1)} * p.beta;
    value = {value.re + c.re, value.im + c.im};
  }
  p.d.store(p.d.at(row, column, batch), value.re);
  p.d.store(p.d.at(row, column, batch), value.im, 1);
}

// A workgroup for each tile of each batch, as in `multiply`.
extern "C" __global__ void __launch_bounds__(THREADS) finish(const FinishArguments p) {
  const unsigned tile_row = blockIdx.x % (unsigned)p.a_panels, b_panel = blockIdx.x / (unsigned)p.a_panels;
  const u64 first_column = (u64)(b_panel % (unsigned)p.b_panels) * TILE, batch = b_panel / (unsigned)p.b_panels;
  const u64 line = (u64)tile_row * TILE + threadIdx.x % TILE;
  const bool is_complex = p.d.is_complex();
  const u64 row = is_complex ? line / 2 : line;
  if (row >= p.rows || (is_complex && line % 2)) return;

  for (unsigned j = threadIdx.x / TILE; j < TILE && first_column + j < p.columns; j += THREADS / TILE) {
    const Number* sum = p.sums + ((u64)b_panel * TILE + j) * p.a_panels * TILE + line;
    if (is_complex) {
      finish_complex(p, {(double)sum[0], (double)sum[1]}, row, first_column + j, batch);
    } else {
      finish_real(p, sum[0], row, first_column + j, batch);
    }
  }
}
