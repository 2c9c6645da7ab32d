// Has the habits of real clients: forward declarations, derived classes, and globals that outlive main.
namespace tcim {
class Module;
}
#include <tcim/tcim_runtime.h>

struct Classifier : tcim::Module {
    using Module::Module;
    explicit Classifier(const Module& loaded) : Module(loaded) {}
};

static tcim::Stream stream;
static Classifier model;

int main(int, char** argv) {
    model = Classifier(tcim::Module::LoadFromFile(argv[1]));
    int32_t number = 21;
    const tcim::Tensor tensor = tcim::Tensor::CreateHostTensor(model.GetInputInfo("x"), sizeof number, &number);
    if (model.SetStream(stream) || model.SetInput("x", tensor) || model.Run() || stream.Sync()) return 1;
    const int status = model.GetDevOutput("y").Buffer().CopyToHost(&number, sizeof number);
    return std::to_string(status) != "0" || number != -21 || model.Run() != tcim::Status::OK;
}
