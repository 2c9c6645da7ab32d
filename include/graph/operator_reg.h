// An operator's prototype for graphs. No graph is built here, so a prototype compiles to nothing.
#ifndef NPUSHIM_GRAPH_OPERATOR_REG_H
#define NPUSHIM_GRAPH_OPERATOR_REG_H

#include "../npushim/kit/kit.h"

namespace ge {
// Only declared, so that code which needs a graph's node fails to compile.
class Operator;
}  // namespace ge

namespace npushim_host {

struct Prototype {
    constexpr Prototype Part() const { return *this; }
};

}  // namespace npushim_host

#define REG_OP(op) static constexpr auto g_prototype_of_##op __attribute__((unused)) = ::npushim_host::Prototype()
#define INPUT(...) Part()
#define OPTIONAL_INPUT(...) Part()
#define DYNAMIC_INPUT(...) Part()
#define OUTPUT(...) Part()
#define DYNAMIC_OUTPUT(...) Part()
#define ATTR(...) Part()
#define REQUIRED_ATTR(...) Part()
#define DATATYPE(...) Part()
#define OP_END_FACTORY_REG(op) Part();

#endif
