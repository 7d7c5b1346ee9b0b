// Vectors, rays and boxes. They hold no pointers, so ferry needs to be told nothing about them.
#ifndef GEOMETRY_HPP
#define GEOMETRY_HPP

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

struct vec3 {
    float x, y, z;
};

ANYWHERE inline vec3 operator+(vec3 a, vec3 b)
{
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
ANYWHERE inline vec3 operator-(vec3 a, vec3 b)
{
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
ANYWHERE inline vec3 operator*(vec3 a, vec3 b)
{
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}
ANYWHERE inline vec3 operator*(vec3 a, float scale)
{
    return {a.x * scale, a.y * scale, a.z * scale};
}
ANYWHERE inline float dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
ANYWHERE inline vec3 cross(vec3 a, vec3 b)
{
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
ANYWHERE inline float length(vec3 a)
{
    return sqrtf(dot(a, a));
}
ANYWHERE inline vec3 unit(vec3 a)
{
    return a * (1 / length(a));
}
ANYWHERE inline vec3 lower(vec3 a, vec3 b)
{
    return {a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}
ANYWHERE inline vec3 upper(vec3 a, vec3 b)
{
    return {a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

struct ray {
    vec3 origin, direction; // of unit length
};

struct box {
    vec3 low, high;
};

inline box around(const box &a, const box &b)
{
    return {lower(a.low, b.low), upper(a.high, b.high)};
}

// Whether the ray meets the box before it has gone `limit`.
ANYWHERE inline bool meets(const ray &path, const box &bounds, float limit)
{
    const vec3 steps{1 / path.direction.x, 1 / path.direction.y, 1 / path.direction.z};
    const vec3 to_low = (bounds.low - path.origin) * steps,
               to_high = (bounds.high - path.origin) * steps;
    const vec3 in = lower(to_low, to_high), out = upper(to_low, to_high);
    return fmaxf(fmaxf(in.x, in.y), fmaxf(in.z, 0)) <=
           fminf(fminf(out.x, out.y), fminf(out.z, limit));
}

// Seeded random numbers, the same on the host and in kernels.
class dice
{
  public:
    ANYWHERE explicit dice(uint64_t seed) : state_(seed * 0x9e3779b97f4a7c15U)
    {
    }

    // From 0 up to 1.
    ANYWHERE float fraction()
    {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<float>(state_ >> 40) / (1 << 24);
    }

    ANYWHERE vec3 direction()
    {
        for (;;) {
            const vec3 point = vec3{fraction(), fraction(), fraction()} * 2 - vec3{1, 1, 1};
            if (dot(point, point) <= 1 && dot(point, point) > 0.001F)
                return unit(point);
        }
    }

  private:
    uint64_t state_;
};

#endif
