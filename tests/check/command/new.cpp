#include <cstddef>

extern "C" char *new_array(std::size_t size)
{
    return new char[size];
}

extern "C" void delete_array(const char *array)
{
    delete[] array;
}
