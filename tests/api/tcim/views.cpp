// Chains of random views, against a list of the elements that each should name.
#include <numeric>
#include <random>

#include "fixture.h"

using Shape = std::vector<int64_t>;

static std::mt19937 generator(1);
static int64_t below(int64_t limit) { return generator() % limit; }

static Tensor allocate(const Shape& shape) {
    const int64_t row = (shape[2] + below(3)) * 4, item = row * shape[1] + below(2) * 8;
    const TensorInfo info = TensorInfo::CreateNDInfo(shape, tcim::INT32, {item, row, 4});
    return below(2) ? Tensor::CreateHostTensor(info) : Tensor::CreateDeviceTensor(info, 0, below(4));
}

TEST(a_view_names_exactly_its_elements) {
    for (int round = 0; round < 500; round++) {
        Shape shape = {1 + below(4), 2 * (1 + below(2)), 1 + below(4)};
        const Shape half = {shape[0], shape[1] / 2, shape[2]};
        Tensor whole =
            below(2) ? allocate(shape)
                     : tcim::CompTensor::MergeCompNd({allocate(half), allocate(half)}, {{0, 0, 0}, {0, half[1], 0}});
        Values all(shape[0] * shape[1] * shape[2]);
        std::iota(all.begin(), all.end(), 1);
        EXPECT_OK(host(all, whole.Info().AsContiguous()).CopyTo(whole));

        Tensor view = whole;
        Values named = all;
        for (int depth = below(4); depth > 0; depth--) {
            Shape start(3), extents = shape, items(1 + below(3));
            if (below(2)) {
                for (int64_t& item : items) item = below(shape[0]);
                view = view.SelectBatch(items);
            } else {
                for (int axis : {0, 1, 2})
                    start[axis] = below(shape[axis]), extents[axis] = 1 + below(shape[axis] - start[axis]);
                items.resize(extents[0]);
                std::iota(items.begin(), items.end(), start[0]);
                view = view.SelectROI(start, extents);
            }
            Values next;
            for (int64_t item : items)
                for (int64_t y = start[1]; y < start[1] + extents[1]; y++)
                    for (int64_t x = start[2]; x < start[2] + extents[2]; x++)
                        next.push_back(named[(item * shape[1] + y) * shape[2] + x]);
            named = next;
            shape = {int64_t(items.size()), extents[1], extents[2]};
        }
        EXPECT(values(view) == named && values(view.Clone().AsFormular()) == named);
        EXPECT_OK(view.SetZero());
        for (int32_t value : named) all[value - 1] = 0;
        EXPECT(values(whole) == all);
    }
}

TEST(a_box_of_an_image_takes_its_uv_pairs_along) {
    uint8_t bytes[2 * 24];
    std::iota(std::begin(bytes), std::end(bytes), 0);
    const Tensor images = Tensor::CreateHostTensor(TensorInfo::CreateYUVInfo(2, 4, 4, tcim::YUV420SP), 0, bytes);
    const Tensor corner = images.SelectBatch({1, 0}).SelectROI({0, 0, 2, 2}, {2, 3, 2, 2}).ToHost(true);
    const uint8_t expected[] = {34, 35, 38, 39, 46, 47, 10, 11, 14, 15, 22, 23};
    EXPECT(corner.MemSize() == sizeof expected && std::memcmp(corner.Data(), expected, sizeof expected) == 0);
    EXPECT_NOT_MADE(images.SelectROI({0, 0, 1, 0}, {1, 3, 2, 2}), tcim::INVALID_ARGUMENT, "split a UV pair");
}

TEST(a_tensor_follows_a_buffer_that_is_assigned_to_it) {
    const Tensor tensor = host({1, 2, 3, 4}), other = host({5, 6, 7, 8});
    tensor.Buffer() = other.Buffer();
    EXPECT(values(tensor) == (Values{5, 6, 7, 8}) && tensor == other);
    Tensor().Buffer() = other.Buffer();
    EXPECT_EQ(Tensor().Buffer().Size(), 0);
}

TEST(a_cast_may_be_in_place_and_at_any_address) {
    alignas(4) uint8_t bytes[13] = {0, 1, 2, 3};
    const auto at = [&](tcim::DataType type) {
        return Tensor::CreateHostTensor(TensorInfo::CreateNDInfo({3}, type), 0, bytes + 1);
    };
    Tensor reals = at(tcim::FLOAT32);
    EXPECT_OK(at(tcim::INT8).CastTo(reals));
    EXPECT(values(reals.AsType(tcim::FLOAT32).AsType(tcim::INT32)) == (Values{1, 2, 3}));
}
