// Copies, casts and runs whose source and target share memory.
#include <algorithm>
#include <numeric>
#include <random>

#include "fixture.h"

TEST(a_copy_between_views_of_one_tensor_takes_what_was_there_before) {
    constexpr int64_t SIDE = 6;
    std::mt19937 generator(1);
    const TensorInfo info = TensorInfo::CreateNDInfo({SIDE, SIDE}, tcim::INT32);
    for (int round = 0; round < 200; round++) {
        Values before(SIDE * SIDE);
        std::iota(before.begin(), before.end(), 1);
        Tensor whole = round % 2 ? Tensor::CreateHostTensor(info) : Tensor::CreateDeviceTensor(info);
        EXPECT_OK(host(before, info).CopyTo(whole));

        const int64_t height = 1 + generator() % SIDE, width = 1 + generator() % SIDE;
        std::vector<int64_t> rows[2];
        int64_t left[2];
        Tensor views[2];
        for (int side : {0, 1}) {
            rows[side].resize(SIDE);
            std::iota(rows[side].begin(), rows[side].end(), 0);
            if (generator() % 2) std::shuffle(rows[side].begin(), rows[side].end(), generator);
            rows[side].erase(rows[side].begin(), rows[side].begin() + generator() % (SIDE - height + 1));
            rows[side].resize(height);
            left[side] = generator() % (SIDE - width + 1);
            views[side] = whole.SelectBatch(rows[side]).SelectROI({0, left[side]}, {height, width});
        }
        Values after = before;
        for (int64_t y = 0; y < height; y++)
            for (int64_t x = 0; x < width; x++)
                after[rows[1][y] * SIDE + left[1] + x] = before[rows[0][y] * SIDE + left[0] + x];
        EXPECT_OK(views[0].CopyTo(views[1]));
        EXPECT(values(whole) == after);
    }
}

TEST(a_buffer_shifts_within_itself) {
    for (const size_t size : {size_t(64), size_t(80) << 20}) {
        Buffer buffer = Buffer::CreateDeviceBuffer(size + 1);
        char got[2];
        EXPECT_OK(buffer.MemSet(1) || buffer.MemSet(2, 1, size / 2));
        EXPECT_OK(buffer.CopyTo(buffer, size, 0, 1));
        EXPECT_OK(buffer.CopyToHost(got, 2, size / 2 + 1));
        EXPECT(got[0] == 2 && got[1] == 1);
    }
}

TEST(a_long_cast_in_place_keeps_every_element) {
    std::vector<float> reals(5000);
    auto* stored = reinterpret_cast<int8_t*>(reals.data());
    for (int i = 0; i < 5000; i++) stored[i] = i % 100;
    Tensor target = Tensor::CreateHostTensor(TensorInfo::CreateNDInfo({5000}, tcim::FLOAT32), 0, stored);
    EXPECT_OK(Tensor::CreateHostTensor(TensorInfo::CreateNDInfo({5000}, tcim::INT8), 0, stored).CastTo(target));
    for (int i = 0; i < 5000; i++) EXPECT(reals[i] == i % 100);
}

TEST(a_function_keeps_an_input_that_is_also_its_output) {
    Workspace here;
    const auto reverse = [](const npushim_model_run* run) {
        const auto* input = static_cast<const int32_t*>(run->inputs[0].data);
        for (int i = 0; i < 4; i++) static_cast<int32_t*>(run->outputs[0].data)[i] = input[3 - i];
        return TCIM_OK;
    };
    EXPECT_OK(npushim_register_model("reverse", reverse, nullptr));
    Module module = here.load("function = 'reverse'\n" + INPUT + OUTPUT);
    EXPECT_OK(module.SetDevInput("x", module.GetDevOutput("y")));
    EXPECT(infer(module, {1, 2, 3, 4}) == (Values{4, 3, 2, 1}));
}
