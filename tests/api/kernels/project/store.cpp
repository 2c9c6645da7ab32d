namespace shapes {
struct Pair {
    int first, second;
};
}  // namespace shapes

extern "C" __global__ __aicore__ void store(GM_ADDR to, int scale, shapes::Pair pair)
{
    *reinterpret_cast<__gm__ int *>(to) = scale * pair.first + pair.second + ADDED;
}
