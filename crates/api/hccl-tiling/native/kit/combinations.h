#ifndef NPUSHIM_CXX_KIT_COMBINATIONS_H
#define NPUSHIM_CXX_KIT_COMBINATIONS_H

#include <string>

#include "npushim/kit/op_def_parts.h"

namespace npushim_host {

struct Mistakes : std::vector<Mistake> {
    // Every SoC repeats the operator's own parameters, so a repeat is dropped.
    void Add(Place place, const std::string &message);
};

// Gives the parameters with one type and one format for each combination. The first `inputs` of them are inputs.
std::vector<Parameter> Combine(std::vector<Written> parameters, size_t inputs, Mistakes &mistakes);

inline std::string Quoted(const Text &text) { return std::string("\"") + text.GetString() + "\""; }

}  // namespace npushim_host

#endif
