// Classes with virtual functions. FERRY_DERIVED lists them when the program starts, each device
// learns their vtable pointers, and the walk looks up every such object by its dynamic type.
#ifndef FERRY_DERIVED_HPP
#define FERRY_DERIVED_HPP

#include "lines.hpp"
#include "vtables.hpp"

#include <cstdlib>
#include <typeinfo>
#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#endif

// FERRY_DERIVED(base, first, second, ...); lets a pointer to `base` lead to any of these classes.
// It stands at namespace scope, in the file whose kernels call their virtual functions.
#define FERRY_DERIVED(...)                                                           \
    static const ::ferry::detail::family<::ferry::detail::FERRY_PROBE_, __VA_ARGS__> \
    FERRY_UNIQUE_(__COUNTER__)
#define FERRY_UNIQUE_(number) FERRY_JOIN_(ferry_family_, number)
#define FERRY_JOIN_(a, b) a##b

namespace ferry::detail
{

// ---- What the program lists ---------------------------------------------------------------------

// A class may be in several lists, and each knows other bases of it.
struct listing {
    const ferry_site *site; // includes one object
    listing *next;
};

struct listed_class {
    const std::type_info *type = nullptr;
    const char *name = nullptr;
    shared_list<listing> listings;
    vtable_probe *probe = nullptr; // null unless nvcc has seen a list
    listed_class *next = nullptr;
};

inline shared_list<listed_class> listed_classes;

// ---- What a device knows ------------------------------------------------------------------------

struct vtable_pointer {
    size_t offset;
    uintptr_t value;
};

struct device_class {
    const listed_class *listed;
    std::vector<vtable_pointer> pointers; // none if the host's will do
    const char *refusal;                  // or null
    device_class *next;
};

class device_classes : public shared_list<device_class>
{
  public:
    ~device_classes()
    {
        for (device_class *each = first_; each;)
            delete std::exchange(each, each->next);
    }
};

inline device_class learn_class(const listed_class &listed, ferry_device *device)
{
    const std::string_view name = ferry_device_name(device);
    device_class learned{&listed, {}, nullptr, nullptr};
    if (name.substr(0, 6) == "opencl") {
        learned.refusal =
            "has virtual functions, and OpenCL has no function pointers to call them by; "
            "use a tag and a switch";
    } else if (name.substr(0, 4) == "cuda" && !listed.probe) {
        learned.refusal =
            "has no vtable on the device; put its FERRY_DERIVED in the file that nvcc "
            "compiles the kernels from";
    } else if (name.substr(0, 4) == "cuda") {
        const std::vector<uintptr_t> image = listed.probe(device);
        for (size_t i = 0; i < image.size(); i++)
            if (image[i])
                learned.pointers.push_back({i * word, image[i]});
    }
    return learned;
}

// Before a walk, whose threads must not launch kernels.
inline void learn_listed_classes(device_classes &known, ferry_device *device)
{
    listed_classes.find([&](const listed_class &listed) {
        if (!known.find([&](const device_class &each) { return each.listed == &listed; }))
            known.add(new device_class(learn_class(listed, device)));
        return false;
    });
}

// ---- The walk -----------------------------------------------------------------------------------

inline std::string readable_name(const std::type_info &type)
{
#if __has_include(<cxxabi.h>)
    int status = 0;
    const std::unique_ptr<char, void (*)(void *)> name(
        abi::__cxa_demangle(type.name(), nullptr, nullptr, &status), std::free);
    if (name)
        return name.get();
#endif
    return type.name();
}

// Includes the complete `object`, as the class that it really is. `part` is of the declared class.
FERRY_OUT_OF_LINE_ inline void include_dynamic(ferry_walk *engine, const char *declared,
                                               const void *part, const std::type_info &type,
                                               const void *object)
{
    const auto &known = *static_cast<const device_classes *>(engine->adapter);
    const device_class *found =
        known.find([&](const device_class &each) { return each.listed->type == &type; });
    if (!found) // a shared library may have a type_info of its own
        found = known.find([&](const device_class &each) { return *each.listed->type == type; });
    if (!found || found->refusal) {
        fail_at(engine, ("class " + readable_name(type)).c_str(),
                found ? found->refusal : "is not listed; add it to a FERRY_DERIVED(base, ...)",
                declared, nullptr, 0);
    }

    const auto set = [&](const void *slot, uintptr_t value) {
        note_at<site<FERRY_SITE_SET, void *>>(engine, slot, static_cast<int64_t>(value),
                                              found->listed->name, nullptr, 0);
    };
    const auto is_refused = [&](const listing &each) {
        return !ferry_walk_note_(engine, each.site, object, 1);
    };
    if (found->listed->listings.find(is_refused))
        throw walk_ended{};
    if (found->pointers.empty()) {
        set(object, reinterpret_cast<uintptr_t>(ferry_walk_target_(object)));
        if (part != object)
            set(part, reinterpret_cast<uintptr_t>(ferry_walk_target_(part)));
    }
    for (const vtable_pointer &each : found->pointers)
        set(static_cast<const char *>(object) + each.offset, each.value);
}

#if defined(__cpp_rtti) || defined(_CPPRTTI)

template <class T> void describe_dynamic(lines &out, const T &object)
{
    include_dynamic(out.engine, name_of<T>.text, std::addressof(object), typeid(object),
                    dynamic_cast<const void *>(std::addressof(object)));
}

// What is not exactly a T is the base of the object whose describe() has named it.
template <class T> void describe_polymorphic(lines &out, const T &object)
{
    if (typeid(object) == typeid(T))
        describe_dynamic(out, object);
    else if constexpr (has_describe<T>)
        run_describe(out, object);
    else if constexpr (sizeof(T) > word)
        out.refuse<T>("is named as a base, and has no describe() of its own");
}

// Runs the describe() of T, and of each of its bases among `Listed`.
template <class T, class... Listed> void describe_listed(ferry_walk *engine, void *object);

template <class T, class... Listed>
inline constexpr ferry_site listed_site = {describe_listed<T, Listed...>,
                                           sizeof(T),
                                           alignof(T),
                                           FERRY_SITE_INCLUDE,
                                           0,
                                           nullptr,
                                           name_of<T>.text,
                                           "the object",
                                           0};

template <class T> inline listed_class class_entry;
template <class T, class... Listed> inline listing listing_entry;

template <class Probe, class Base, class... Derived> class family
{
  public:
    family() noexcept
    {
        static_assert(std::is_polymorphic_v<Base>,
                      "ferry: the base has no virtual function, so nothing tells its classes "
                      "apart; give it one, or test a tag in its describe() and call w.include");
        static_assert((std::is_convertible_v<Derived *, Base *> && ...),
                      "ferry: FERRY_DERIVED takes the base first, and then classes that derive "
                      "from it publicly");
        if constexpr (std::is_polymorphic_v<Base> &&
                      (std::is_convertible_v<Derived *, Base *> && ...)) {
            if constexpr (has_describe<Base> || sizeof(Base) == word)
                list<Base>();
            (list<Derived>(), ...);
        }
    }

  private:
    // Every file that includes the list comes here, and any one of them may be nvcc's.
    template <class T> static void list()
    {
        if constexpr (!std::is_abstract_v<T>) {
            listed_class &listed = class_entry<T>;
            listing &here = listing_entry<T, Base, Derived...>;
            if (!here.site) {
                here.site = &listed_site<T, Base, Derived...>;
                listed.listings.add(&here);
            }
            if (!listed.probe)
                listed.probe = Probe::template of<Base, T>();
            if (!listed.type) {
                listed.type = &typeid(T);
                listed.name = name_of<T>.text;
                listed_classes.add(&listed);
            }
        }
    }
};

#else

template <class T> void describe_dynamic(lines & /*out*/, const T & /*object*/)
{
    static_assert(!sizeof(T), "ferry: classes with virtual functions are told apart by typeid; "
                              "compile without -fno-rtti");
}
template <class T> void describe_polymorphic(lines &out, const T &object)
{
    describe_dynamic(out, object);
}
template <class...> class family
{
};

#endif

} // namespace ferry::detail

#endif
