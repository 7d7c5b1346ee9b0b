// Classes with virtual functions.
#include "zoo.hpp"

#include "test.hpp"

using namespace zoo;

namespace
{

struct stowaway : bird {
    using bird::bird;
};

template <int> struct side {
    virtual ~side() = default;
    std::vector<int> values{1};
    friend void describe(ferry::walk &w, side &self)
    {
        w(self.values);
    }
};
struct both_sides : side<0>, side<1> {
    std::string name = long_text;
    friend void describe(ferry::walk &w, both_sides &self)
    {
        w(self.name);
    }
};
struct adds_nothing : both_sides {
};

} // namespace

FERRY_DERIVED(side<0>, both_sides, adds_nothing);
FERRY_DERIVED(side<1>, both_sides, adds_nothing);

TEST(each_listed_base_is_described)
{
    const std::unique_ptr<side<1>> host = std::make_unique<adds_nothing>();
    auto mirror = ferry::send(cpu(), host);
    const auto &sent = dynamic_cast<adds_nothing &>(*ferry::get(*mirror.root()));
    assert_sent(mirror, ferry::view(sent.side<0>::values).data());
    assert_sent(mirror, ferry::view(sent.side<1>::values).data());
    assert_sent(mirror, ferry::view(sent.name).data());
    mirror.pull();
}

TEST(a_pointer_to_a_base_leads_to_the_whole_object)
{
    const auto inner = std::make_shared<led_herd>(long_text);
    const auto metal = std::make_shared<robot>("robot");
    inner->members = {metal, std::make_shared<bird>("wren")};
    herd host("all");
    host.members = {inner, metal};

    auto mirror = ferry::send(cpu(), host);
    const auto members = ferry::view(mirror.root()->members);
    auto *sent = dynamic_cast<led_herd *>(ferry::get(members[0]));
    assert_ptr_equal(sent, mirror.on_device(inner.get()));
    assert_int_equal(sent->legs(), 200);
    assert_sent(mirror, sent->name().data());
    assert_sent(mirror, sent->leader.name().data());
    assert_ptr_equal(ferry::get(ferry::view(sent->members)[0]), ferry::get(members[1]));
    assert_int_equal(dynamic_cast<machine *>(ferry::get(members[1]))->volts(), 12);

    sent->seen[99] = 1;
    mirror.on_device(metal.get())->limbs = 8;
    mirror.pull();
    assert_true(inner->seen[99] == 1 && host.members[1]->legs() == 8);
}

TEST(the_host_keeps_its_vtable_pointers)
{
    std::vector<bird> host{bird("wren"), bird("owl")};
    auto mirror = ferry::send(cpu(), host);
    memset(static_cast<void *>(&ferry::view(*mirror.root())[1]), 0, sizeof(void *));
    mirror.pull();
    const animal &second = host[1];
    assert_true(typeid(second) == typeid(bird));
}

TEST(an_unlisted_class_is_named)
{
    std::unique_ptr<animal> host = std::make_unique<stowaway>("cuckoo");
    assert_throws(ferry::send(cpu(), host), FERRY_ERROR_DESCRIPTION, "stowaway", "zoo::animal",
                  "FERRY_DERIVED");
}

TEST(opencl_takes_containers_and_refuses_virtual_functions)
{
    ferry_device *opened = ferry_open("opencl");
    if (!opened)
        skip();
    const ferry::device device(opened);
    std::vector<std::string> texts{"short", long_text};
    auto mirror = ferry::send(device, texts);
    for (std::string &text : texts)
        assert_int_equal(ferry_copy(mirror.on_device(text.data()), "A", 1), FERRY_OK);
    mirror.pull();
    assert_true(texts[0] == "Ahort" && texts[1][0] == 'A');

    bird wren("wren");
    assert_throws(ferry::send(device, wren), FERRY_ERROR_DESCRIPTION, "zoo::bird",
                  "OpenCL has no function pointers");
}

TOPIC(derived, CASE(opencl_takes_containers_and_refuses_virtual_functions),
      CASE(a_pointer_to_a_base_leads_to_the_whole_object), CASE(the_host_keeps_its_vtable_pointers),
      CASE(an_unlisted_class_is_named), CASE(each_listed_base_is_described))
