// Failures, as exceptions.
#ifndef FERRY_ERROR_HPP
#define FERRY_ERROR_HPP

#include "../ferry.h"

#include <stdexcept>
#include <string>

namespace ferry
{

// what() is the sentence of ferry_last_error.
class error : public std::runtime_error
{
  public:
    error(ferry_status status, const std::string &message)
        : std::runtime_error(message), status_(status)
    {
    }

    [[nodiscard]] ferry_status status() const noexcept
    {
        return status_;
    }

  private:
    ferry_status status_;
};

namespace detail
{

inline void check(ferry_status status)
{
    if (status != FERRY_OK)
        throw error(status, ferry_last_error());
}

template <class T> T *check(T *made)
{
    if (!made)
        throw error(ferry_last_status(), ferry_last_error());
    return made;
}

} // namespace detail
} // namespace ferry

#endif
