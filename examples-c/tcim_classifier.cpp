// An image classifier's host pipeline: preprocess, run, sync, postprocess. First on one device, then on a CTC pair.
// Link with: -ltcim_runtime_lite -lnpushim
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numeric>

#include "npushim/tcim.h"
#include "tcim/tcim_runtime.h"

constexpr int BATCH = 2, CLASSES = 3, SIDE = 32, PHOTO_SIDE = 96;
const char* const LABELS[CLASSES] = {"tomato", "lime", "sky"};

// ---- The application. It uses only the vendor's API.

struct Photo {
    int label;
    uint8_t colour[3];

    uint8_t pixel(int x, int y, int channel) const { return colour[channel] + (x * 7 + y * 13) % 31; }
};

// Shrinks each photo, and stores it channel by channel in the model's quantised type.
tcim::Tensor preprocess(const Photo (&photos)[BATCH], const tcim::TensorInfo& input) {
    const tcim::Tensor real = tcim::Tensor::CreateHostTensor(input.AsContiguous().AsType(tcim::FLOAT32));
    float* next = static_cast<float*>(real.Data());
    for (const Photo& photo : photos)
        for (int channel = 0; channel < 3; channel++)
            for (int y = 0; y < SIDE; y++)
                for (int x = 0; x < SIDE; x++)
                    *next++ = photo.pixel(x * PHOTO_SIDE / SIDE, y * PHOTO_SIDE / SIDE, channel) / 255.0f;
    tcim::Tensor quantised = tcim::Tensor::CreateHostTensor(input.AsContiguous());
    return real.CastTo(quantised) == tcim::OK ? quantised : tcim::Tensor();
}

bool classify(const std::string& model, const std::vector<int>& devices) {
    const Photo photos[BATCH] = {{0, {210, 40, 30}}, {2, {70, 130, 220}}};
    tcim::Module module = tcim::Module::LoadFromFile(model, tcim::Module::Option(tcim::DevManager::Create(devices)));
    if (!module) return false;
    const std::string input = module.GetInputName(0), output = module.GetOutputName(0);
    if (module.SetInput(input, preprocess(photos, module.GetInputInfo(input))) != tcim::OK) return false;
    if (module.Run() != tcim::OK || module.Sync() != tcim::OK) return false;

    const tcim::Tensor logits = module.GetOutput(output).AsType(tcim::FLOAT32);
    if (logits.GetInitStatus() != tcim::OK) return false;
    for (int item = 0; item < BATCH; item++) {
        const float* row = static_cast<const float*>(logits.Data()) + item * CLASSES;
        const int best = std::max_element(row, row + CLASSES) - row;
        float sum = 0;
        for (int i = 0; i < CLASSES; i++) sum += std::exp(row[i] - row[best]);
        std::printf("  photo %d: %s (%.0f%%)\n", item, LABELS[best], 100 / sum);
        if (best != photos[item].label) return false;
    }
    return true;
}

// ---- What stands in for the compiled model. A project would keep the manifest in a file, and the function in a
// library that the manifest names.

const char MANIFEST[] = R"(
weights = "24MiB"
function = "strongest_channel"

[[output]]
name = "logits"
type = "int8"
shape = [2, 3]
stride = [64, 1]
scale = 0.03125

[[input]]
name = "image"
type = "int8"
shape = [2, 3, 32, 32]
scale = 0.003921569
zero_point = -128
)";

tcim_status strongest_channel(const npushim_model_run* run) {
    const int8_t* plane = static_cast<const int8_t*>(run->inputs[0].data);
    int8_t* logits = static_cast<int8_t*>(run->outputs[0].data);
    for (int i = 0; i < BATCH * CLASSES; i++, plane += SIDE * SIDE)
        logits[i] = std::accumulate(plane, plane + SIDE * SIDE, 0) / (SIDE * SIDE);
    return TCIM_OK;
}

int main() {
    const char* temporary = std::getenv("TMPDIR");
    std::string directory = std::string(temporary ? temporary : "/tmp") + "/classifier-XXXXXX";
    if (!mkdtemp(directory.data())) return std::perror(directory.c_str()), 1;
    if (npushim_register_model("strongest_channel", strongest_channel, nullptr)) return 1;
    const std::string single = directory + "/classifier.hmm", pair = directory + "/classifier.hmms";
    for (const std::string& model : {single, pair}) std::ofstream(model) << "a placeholder";
    std::ofstream(single + ".toml") << MANIFEST;
    std::ofstream(pair + ".toml") << "devices = 2\n" << MANIFEST << "split = 0\n";

    std::puts("on device 0:");
    bool good = classify(single, {0});
    std::puts("on the CTC pair 2 and 3, with a photo on each:");
    good = classify(pair, {2, 3}) && good;
    std::puts("on devices 1 and 2, which have no link:");
    std::fflush(stdout);
    good = !classify(pair, {1, 2}) && good;

    for (const std::string& path : {single, pair, single + ".toml", pair + ".toml", directory}) std::remove(path.c_str());
    return good ? 0 : 1;
}
