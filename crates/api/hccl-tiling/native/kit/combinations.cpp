// Turns the columns and lists of a definition into its combinations of types and formats.
#include "combinations.h"

#include <algorithm>
#include <set>

namespace npushim_host {
namespace {

// Each is a kernel to compile. Real operators have up to a few hundred.
constexpr size_t kMaxCombinations = 1 << 16;
constexpr int kOwn = -1;

// The types, or the formats, that one parameter may have.
struct Choice {
    std::vector<uint32_t> values;
    bool isColumn = false;
    // The input whose value it takes.
    int from = kOwn;
    std::vector<uint32_t> combined;
};

class Combiner {
public:
    Combiner(std::vector<Written> &all, size_t inputs, Mistakes &mistakes)
        : all_(all), inputs_(inputs), mistakes_(mistakes) {}

    void Run()
    {
        for (Written &it : all_) Read(it);
        // After the rest, so that chains of Follow and To end at a parameter with its own values.
        for (size_t i = 0; i < choices_.size(); i++) FollowToEnd(i);
        if (isWrong_ || !Count()) return;
        for (size_t combination = 0; combination < rows_ * product_; combination++) Pick(combination);
        for (size_t i = 0; i < all_.size(); i++) {
            Assign(all_[i].types, 2 * i);
            Assign(all_[i].formats, 2 * i + 1);
            SpreadInitValues(all_[i]);
        }
    }

private:
    void Wrong(const Written &it, const std::string &problem)
    {
        const bool isInput = static_cast<size_t>(&it - all_.data()) < inputs_;
        mistakes_.Add(it.place, (isInput ? "input " : "output ") + Quoted(it.name) + " " + problem);
        isWrong_ = true;
    }

    int InputNamed(const Written &it, const Text &name, const std::string &call)
    {
        if (name.GetLength() == 0) return kOwn;
        for (size_t i = 0; i < inputs_; i++) {
            if (all_[i].name == name && &all_[i] != &it) return static_cast<int>(i);
        }
        Wrong(it, "has " + call + "(" + Quoted(name) + "), but no other input has that name");
        return kOwn;
    }

    template <class T>
    Choice ChoiceOf(const Written &it, const std::vector<T> &column, const std::vector<T> &list,
                    const std::string &call)
    {
        if (!column.empty() && !list.empty()) Wrong(it, "has both " + call + " and " + call + "List; keep one");
        if (std::set<T>(list.begin(), list.end()).size() < list.size())
            Wrong(it, "repeats an entry of its " + call + "List");
        const auto &values = column.empty() ? list : column;
        return {{values.begin(), values.end()}, !column.empty(), kOwn, {}};
    }

    void Read(Written &it)
    {
        Choice type = ChoiceOf(it, it.types, it.typeList, "DataType");
        Choice format = ChoiceOf(it, it.formats, it.formatList, "Format");
        const int followed = InputNamed(it, it.follows, "Follow");
        const auto from = [&](ops::FollowType what) {
            return it.followType == ops::FollowType::ALL || it.followType == what ? followed : kOwn;
        };
        it.shapeFrom = from(ops::FollowType::SHAPE);
        it.typeFrom = type.from = from(ops::FollowType::DTYPE);
        format.from = from(ops::FollowType::FORMAT);

        const bool isScalar = it.isScalar || it.isScalarList;
        if (it.scalarType != ge::DT_UNDEFINED || it.scalarLike.GetLength() != 0) {
            if (!isScalar) Wrong(it, "has To, which only a Scalar or a ScalarList takes");
            if (followed != kOwn) Wrong(it, "has both To and Follow; keep one");
            type = {{it.scalarType}, false, InputNamed(it, it.scalarLike, "To"), {}};
        }
        if (isScalar && &it >= all_.data() + inputs_)
            Wrong(it, "is a Scalar or a ScalarList, which only an input can be");
        const bool isLost = it.follows.GetLength() != 0 && followed == kOwn;
        if (type.values.empty() && type.from == kOwn && !isLost) Wrong(it, "has no DataType");
        if (isScalar || it.valueDepend != ops::IGNORE || (format.values.empty() && format.from == kOwn)) {
            format = {{ge::FORMAT_ND}, false, kOwn, {}};
        }
        choices_.push_back(type);
        choices_.push_back(format);
    }

    void FollowToEnd(size_t index)
    {
        int &from = choices_[index].from;
        for (size_t steps = 0; from != kOwn && choices_[2 * from + index % 2].from != kOwn; steps++) {
            if (steps == inputs_) return Wrong(all_[index / 2], "follows inputs that follow each other in a circle");
            from = choices_[2 * from + index % 2].from;
        }
    }

    bool Count()
    {
        const Choice *first = nullptr;
        const auto call = [&](const Choice &choice) { return (&choice - choices_.data()) % 2 ? "Format" : "DataType"; };
        const auto owner = [&](const Choice &choice) -> Written & { return all_[(&choice - choices_.data()) / 2]; };
        for (const Choice &choice : choices_) {
            if (choice.from != kOwn) continue;
            if (!choice.isColumn) {
                product_ *= choice.values.size();
            } else if (first == nullptr) {
                first = &choice;
                rows_ = choice.values.size();
            } else if (choice.values.size() != rows_) {
                Wrong(owner(choice), "has " + std::to_string(choice.values.size()) + " in its " + call(choice) +
                                         ", and " + Quoted(owner(*first).name) + " has " + std::to_string(rows_) +
                                         " in its " + call(*first) + "; each needs one entry for each combination");
            }
            if (rows_ * product_ > kMaxCombinations) {
                Wrong(owner(choice), "takes the operator past " + std::to_string(kMaxCombinations) + " combinations");
                break;
            }
        }
        return !isWrong_;
    }

    // The columns' row changes slowest, then the first parameter's list.
    void Pick(size_t combination)
    {
        size_t rest = combination % product_;
        for (auto choice = choices_.rbegin(); choice != choices_.rend(); ++choice) {
            if (choice->from != kOwn) continue;
            const size_t count = choice->values.size();
            choice->combined.push_back(choice->values[choice->isColumn ? combination / product_ : rest % count]);
            if (!choice->isColumn) rest /= count;
        }
    }

    template <class T> void Assign(std::vector<T> &values, size_t index) const
    {
        const int from = choices_[index].from;
        values.clear();
        for (uint32_t value : choices_[from == kOwn ? index : 2 * from + index % 2].combined)
            values.push_back(T(value));
    }

    // Several values go with the entries of the parameter's own types.
    void SpreadInitValues(Written &it)
    {
        if (it.initValues.size() <= 1) return;
        const size_t index = 2 * (&it - all_.data());
        const Choice &type = choices_[choices_[index].from == kOwn ? index : 2 * choices_[index].from];
        if (it.initValues.size() != type.values.size()) {
            return Wrong(it, "has " + std::to_string(it.initValues.size()) + " in its InitValue, and " +
                                 std::to_string(type.values.size()) + " types; give one, or one for each");
        }
        std::vector<ops::ScalarVar> spread;
        for (size_t i = 0; i < it.types.size(); i++) {
            const auto listed = std::find(type.values.begin(), type.values.end(), it.types[i]) - type.values.begin();
            spread.push_back(it.initValues[type.isColumn ? i / product_ : listed]);
        }
        it.initValues = spread;
    }

    std::vector<Written> &all_;
    size_t inputs_;
    Mistakes &mistakes_;
    // Each parameter's type, then its format.
    std::vector<Choice> choices_;
    size_t rows_ = 1, product_ = 1;
    bool isWrong_ = false;
};

}  // namespace

void Mistakes::Add(Place place, const std::string &message)
{
    const auto same = [&](const Mistake &known) {
        return known.place.line == place.line && known.message == message.c_str();
    };
    if (std::none_of(begin(), end(), same)) push_back({place, message.c_str()});
}

std::vector<Parameter> Combine(std::vector<Written> parameters, size_t inputs, Mistakes &mistakes)
{
    Combiner(parameters, inputs, mistakes).Run();
    return {parameters.begin(), parameters.end()};
}

}  // namespace npushim_host
