// One inference as a program for an M50 makes it: float16 in, a run, and float16 out.
#include <algorithm>

#include "resnet50.h"
#include "tcim/tcim_runtime.h"

static tcim::Module model;
static tcim::Tensor image, scores;

static void infer() {
    MUST(model.SetInput("input", image));
    MUST(model.Run());
    MUST(model.Sync());
    MUST(model.GetOutput("output", scores));
}

int main(int, char** argv) {
    constexpr uint16_t HALF_OF_ONE = 0x3800;
    MUST(model.LoadModel(argv[1]));
    image = tcim::Tensor::CreateHostTensor(model.GetInputInfo("input"));
    scores = tcim::Tensor::CreateHostTensor(model.GetOutputInfo("output"));
    std::fill_n(static_cast<uint16_t*>(image.Data()), image.MemSize() / 2, HALF_OF_ONE);
    resnet50_serve(infer);
}
