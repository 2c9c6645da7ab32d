// Runs a lambda as a kernel, on arrays in device memory.
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"
#include "test.h"

using namespace AscendC;

template <class Body>
__global__ __vector__ void OnVectors(Body body) { body(); }
template <class Body>
__global__ __cube__ void OnCubes(Body body) { body(); }

inline void Start()
{
    static const bool started = aclInit(nullptr) == 0 && aclrtSetDevice(0) == 0;
    EXPECT(started);
}

// Gives what the synchronize does.
template <class Body>
int Run(Body body, uint32_t blocks = 1)
{
    Start();
    EXPECT_OK((OnVectors<<<blocks, nullptr, nullptr>>>(body)));
    return aclrtSynchronizeDevice();
}

template <class T>
struct Array : GlobalTensor<T> {
    // Nothing has written it.
    explicit Array(size_t count)
    {
        Start();
        void *data;
        EXPECT_OK(aclrtMalloc(&data, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST));
        this->SetGlobalBuffer(static_cast<T *>(data), count);
    }
    template <class Nth>
    Array(size_t count, Nth nth) : Array(count)
    {
        std::vector<T> values;
        for (size_t index = 0; index < count; index++) values.push_back(T(nth(int(index))));
        EXPECT_OK(aclrtMemcpy(this->GetPhyAddr(), count * sizeof(T), values.data(), count * sizeof(T),
                              ACL_MEMCPY_HOST_TO_DEVICE));
    }
    // It also frees the array.
    template <class Nth>
    void Expect(Nth nth, double tolerance = 0, int line = __builtin_LINE()) const
    {
        std::vector<T> values(this->GetSize());
        const size_t bytes = values.size() * sizeof(T);
        EXPECT_OK(aclrtMemcpy(values.data(), bytes, this->GetPhyAddr(), bytes, ACL_MEMCPY_DEVICE_TO_HOST));
        for (size_t index = 0; index < values.size(); index++) {
            const double got = values[index], wanted = nth(int(index));
            if (!(__builtin_fabs(got - wanted) <= tolerance))
                FAIL("line %d: element %zu is %g, not %g", line, index, got, wanted);
        }
        Free();
    }
    void Free() const { EXPECT_OK(aclrtFree(this->GetPhyAddr())); }
};

inline void Drain() { PipeBarrier<PIPE_ALL>(); }

// Runs `work` on local copies of `count` zeros and of `size` inputs, and checks the first against `wanted`.
template <class To, class From, class Input, class Work, class Wanted>
void Check(int count, int size, Input input, Work work, Wanted wanted, double tolerance = 0,
           int line = __builtin_LINE())
{
    const Array<From> in(size, input);
    const Array<To> out(count, [](int) { return 0; });
    EXPECT_OK(Run([=] {
        LocalMemAllocator<> memory;
        const LocalTensor<To> to = memory.Alloc<To>(count);
        const LocalTensor<From> from = memory.Alloc<From>(size);
        DataCopy(to, out, count), DataCopy(from, in, size), Drain();
        work(to, from), Drain();
        DataCopy(out, to, count);
    }));
    out.Expect(wanted, tolerance, line);
    in.Free();
}
