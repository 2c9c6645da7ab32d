/* Models, tensors, and the structures that TCIM's calls take. */
#include "hostile.h"

static tcim_status hostile_model(const npushim_model_run *run) {
    for (size_t i = 0; i < run->output_count; i++) memset(run->outputs[i].data, 1, run->outputs[i].size);
    return (tcim_status)usually(TCIM_OK);
}

void prepare_houmo(void) {
    const tcim_model_source source = {.path = "model.hmm"};
    const tcim_load_options options = {.device_ids = (int[]){0}, .device_count = 1};
    void **module = slot("tcim_module"), **info = slot("tcim_info"), **image = slot("tcim_info");
    npushim_register_model("stand_in", hostile_model, NULL);
    tcim_module_load(&source, &options, module);
    tcim_module_get_info(*module, TCIM_INPUT, "x", info);
    tcim_tensor_create_host(*info, 0, NULL, slot("tcim_tensor"));
    tcim_tensor_create_device(*info, 0, 0, NULL, slot("tcim_tensor"));
    tcim_info_create_yuv(1, 4, 2, TCIM_YUV420SP, image);
    tcim_tensor_create_host(*image, 0, NULL, slot("tcim_tensor"));
}

void *any_houmo_address(void) {
    tcim_buffer_description description = {0};
    tcim_buffer_describe(*slot("tcim_buffer"), &description);
    return description.device != TCIM_CPU && draw(4) ? description.data : any_handle("void*");
}

tcim_model_source *any_model_source(void) {
    tcim_model_source *source = draw(20) ? scratch() : NULL;
    if (!source) return NULL;
    source->path = ONE_OF("model.hmm", "model.hmm", "model.hmm", "table.json", "/dev/zero", "", NULL);
    source->data = any_host_memory();
    source->data_size = any_length();
    source->offset = (uint64_t)usually(0);
    source->size = (uint64_t)usually(0);
    return source;
}

tcim_load_options *any_load_options(void) {
    static const char *const names[10] = {"x", "y", "", NULL};
    tcim_load_options *options = draw(20) ? scratch() : NULL;
    if (!options) return NULL;
    options->device_ids = any_words();
    options->device_count = draw(2) ? 1 : any_length();
    options->backend = draw(8) ? NULL : any_text();
    options->weights = any_handle("tcim_weight_manager");
    options->dummy_names = draw(8) ? names : NULL;
    options->dummy_count = any_length();
    options->lazy_io = draw(2);
    return options;
}

tcim_tensor_part *any_tensor_parts(void) {
    tcim_tensor_part *parts = any_zeros();
    for (int i = 0; parts && i < 10; i++) {
        parts[i].tensor = any_handle("tcim_tensor");
        parts[i].offset = draw(2) ? any_dimensions() : any_zeros();
        parts[i].rank = draw(4) ? 2 : any_length();
    }
    return parts;
}

tcim_reset_callback *any_reset_callback(void) {
    tcim_reset_callback *callback = any_zeros();
    if (!callback) return NULL;
    callback->call = (void (*)(void *, int))any_callback();
    callback->destroy = (void (*)(void *))any_callback();
    return callback;
}

tcim_log_handler *any_log_handler(void) {
    tcim_log_handler *handler = any_zeros();
    if (!handler) return NULL;
    handler->on_log = (void (*)(void *, const char *, size_t, int))any_callback();
    handler->flush = (void (*)(void *))any_callback();
    handler->destroy = (void (*)(void *))any_callback();
    return handler;
}
