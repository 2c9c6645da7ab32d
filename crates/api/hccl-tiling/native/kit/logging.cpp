// The log and the error messages that tiling functions write.
#include <cstdarg>
#include <cstdio>

#include "base/alog_pub.h"
#include "base/err_msg.h"
#include "support.h"

namespace {

constexpr const char *kLevels[] = {"DEBUG", "INFO", "WARNING", "ERROR"};

// One line, cut to the vendor's length.
std::string Format(const char *format, va_list arguments)
{
    char buffer[MSG_LENGTH] = "";
    std::vsnprintf(buffer, sizeof buffer, format, arguments);
    const std::string text = buffer;
    return text.substr(0, text.find_last_not_of('\n') + 1);
}

// The text holds the user's names, and must not steer a terminal. C1 controls are 0xC2 and one more byte in UTF-8.
std::string Escaped(const std::string &text)
{
    std::string escaped;
    for (size_t i = 0; i < text.size(); i++) {
        const bool isC1 = text[i] == '\xC2' && (text[i + 1] & 0xE0) == 0x80;
        if (isC1) i++;
        const unsigned char byte = text[i];
        if (isC1 || byte == 0x7F || (byte < ' ' && byte != '\n' && byte != '\t')) {
            char spelled[8];
            std::snprintf(spelled, sizeof spelled, "\\u{%x}", byte);
            escaped += spelled;
        } else {
            escaped += text[i];
        }
    }
    return escaped;
}

}  // namespace

void npushim_host::Explain(const char *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    npushim::kit::Complain(call, Format(format, arguments));
    va_end(arguments);
}

int32_t AlogCheckDebugLevel(uint32_t, int32_t level)
{
    const char *chosen = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
    const bool valid = chosen != nullptr && chosen[0] >= '0' && chosen[0] <= '0' + DLOG_NULL && chosen[1] == '\0';
    return level >= (valid ? chosen[0] - '0' : DLOG_ERROR) && level < DLOG_NULL;
}

int32_t AlogRecord(uint32_t module, uint32_t, int32_t level, const char *format, ...)
{
    if (format == nullptr) return -1;
    if (AlogCheckDebugLevel(module, level) == 0) return 0;
    va_list arguments;
    va_start(arguments, format);
    const std::string label = std::string("[") + kLevels[level] + "] ";
    std::string text = label;
    // Every line gets the label, so that none starts with the user's text.
    for (const char letter : Escaped(Format(format, arguments))) {
        text += letter;
        if (letter == '\n') text += label;
    }
    va_end(arguments);
    std::fprintf(stderr, "%s\n", text.c_str());
    return 0;
}

int32_t error_message::ReportInnerErrMsg(const char *file, const char *function, uint32_t line, const char *code,
                                         const char *format, ...)
{
    if (file == nullptr || function == nullptr || format == nullptr) return -1;
    va_list arguments;
    va_start(arguments, format);
    const std::string message =
        Format(format, arguments) + " (" + function + ", " + file + ":" + std::to_string(line) + ")";
    va_end(arguments);
    return NPUSHIM_CORE(npushim_kit_record_error, code, message.c_str()) == 0 ? 0 : -1;
}
