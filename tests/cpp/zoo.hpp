// Classes with virtual functions, in each way of declaring them that a device must cope with.
#ifndef TESTS_CPP_ZOO_HPP
#define TESTS_CPP_ZOO_HPP

#include <ferry.hpp>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

namespace zoo
{

// Its constructor and destructor are the host's alone.
class animal
{
  public:
    explicit animal(std::string name) : name_(std::move(name))
    {
    }
    virtual ~animal() = default;
    [[nodiscard]] ANYWHERE virtual int legs() const = 0;
    [[nodiscard]] ANYWHERE ferry::range<const char> name() const
    {
        return ferry::view(name_);
    }

  private:
    friend void describe(ferry::walk &w, animal &self)
    {
        w(self.name_);
    }
    std::string name_;
};

struct bird : animal {
    using animal::animal;
    [[nodiscard]] ANYWHERE int legs() const override
    {
        return 2;
    }
};

// It is described before the list of the classes that it may hold.
struct herd : animal {
    using animal::animal;
    std::vector<std::shared_ptr<animal>> members;

    [[nodiscard]] ANYWHERE int legs() const override
    {
        return 100 * static_cast<int>(ferry::view(members).size());
    }
    friend void describe(ferry::walk &w, herd &self)
    {
        w(self.members);
    }
};

struct led_herd : herd {
    using herd::herd;
    bird leader{"leader"};
    int seen[100] = {};

    friend void describe(ferry::walk &w, led_herd &self)
    {
        w(static_cast<herd &>(self), self.leader);
    }
};

// It has no data and no virtual destructor.
class machine
{
  public:
    [[nodiscard]] ANYWHERE virtual int volts() const
    {
        return 0;
    }

  protected:
    ~machine() = default;
};

// A pointer to its animal leads into the middle.
struct robot : machine, animal {
    using animal::animal;
    int limbs = 6;

    [[nodiscard]] ANYWHERE int volts() const override
    {
        return 2 * limbs;
    }
    [[nodiscard]] ANYWHERE int legs() const override
    {
        return limbs;
    }
    friend void describe(ferry::walk & /*w*/, robot & /*self*/)
    {
    }
};

struct lamp : machine {
    virtual ~lamp() = default;
    [[nodiscard]] ANYWHERE int volts() const override
    {
        return 230;
    }
};

} // namespace zoo

FERRY_DERIVED(zoo::animal, zoo::bird, zoo::herd, zoo::led_herd, zoo::robot);
FERRY_DERIVED(zoo::machine, zoo::lamp);

#endif
