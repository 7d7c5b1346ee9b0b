// Shapes and materials, as a ray tracer for the host alone would have them. What ferry adds is a
// describe() for each, and the two lists at the end.
#ifndef SHAPES_HPP
#define SHAPES_HPP

#include "geometry.hpp"

#include <ferry.hpp>

class material;

struct hit {
    float distance;
    vec3 point, normal; // which faces outwards
    const material *look;
};

// ---- Materials ----------------------------------------------------------------------------------

class material
{
  public:
    virtual ~material() = default;

    // Turns `direction` to where the light goes next, and returns how much of each colour is left.
    ANYWHERE virtual vec3 scatter(const hit &at, vec3 &direction, dice &rolls) const = 0;

  protected:
    ANYWHERE static vec3 reflected(vec3 direction, vec3 normal)
    {
        return direction - normal * (2 * dot(direction, normal));
    }
};

// Its colours take turns in squares.
class matte : public material
{
  public:
    explicit matte(std::vector<vec3> colours) : colours_(std::move(colours))
    {
    }

    ANYWHERE vec3 scatter(const hit &at, vec3 &direction, dice &rolls) const override
    {
        const auto colours = ferry::view(colours_);
        const auto square = static_cast<size_t>(fabsf(floorf(at.point.x) + floorf(at.point.z)));
        direction = unit(at.normal * 1.001F + rolls.direction());
        return colours[square % colours.size()];
    }

  private:
    friend void describe(ferry::walk &w, matte &self)
    {
        w(self.colours_);
    }

    std::vector<vec3> colours_;
};

class metal : public material
{
  public:
    metal(vec3 colour, float roughness) : colour_(colour), roughness_(roughness)
    {
    }

    ANYWHERE vec3 scatter(const hit &at, vec3 &direction, dice &rolls) const override
    {
        direction = unit(reflected(direction, at.normal) + rolls.direction() * roughness_);
        return colour_;
    }

  private:
    friend void describe(ferry::walk &w, metal &self)
    {
        w(self.colour_, self.roughness_);
    }

    vec3 colour_;
    float roughness_;
};

// It has no data, so it needs no description.
class glass : public material
{
  public:
    ANYWHERE vec3 scatter(const hit &at, vec3 &direction, dice &rolls) const override
    {
        const bool enters = dot(direction, at.normal) < 0;
        const vec3 normal = enters ? at.normal : at.normal * -1;
        const float ratio = enters ? 1 / 1.5F : 1.5F, cos_in = -dot(direction, normal);
        const float cos_out_squared = 1 - ratio * ratio * (1 - cos_in * cos_in);
        const float slant = 1 - cos_in;
        const float reflectance =
            0.04F + 0.96F * slant * slant * slant * slant * slant; // Schlick's
        if (cos_out_squared < 0 || rolls.fraction() < reflectance)
            direction = reflected(direction, normal);
        else
            direction =
                unit(direction * ratio + normal * (ratio * cos_in - sqrtf(cos_out_squared)));
        return {1, 1, 1};
    }
};

// ---- Shapes -------------------------------------------------------------------------------------

class shape
{
  public:
    explicit shape(std::shared_ptr<material> look) : look_(std::move(look))
    {
    }
    virtual ~shape() = default;

    [[nodiscard]] virtual box bounds() const = 0;

    // Replaces `nearest` if the ray meets this shape before it.
    ANYWHERE virtual void intersect(const ray &path, hit &nearest) const = 0;

  protected:
    // A ray must not meet the surface that it has just left.
    ANYWHERE static bool is_nearer(float distance, const hit &nearest)
    {
        return distance > 0.002F && distance < nearest.distance;
    }
    [[nodiscard]] ANYWHERE const material *look() const
    {
        return ferry::get(look_);
    }

  private:
    friend void describe(ferry::walk &w, shape &self)
    {
        w(self.look_);
    }

    std::shared_ptr<material> look_;
};

class sphere : public shape
{
  public:
    sphere(vec3 centre, float radius, std::shared_ptr<material> look)
        : shape(std::move(look)), centre_(centre), radius_(radius)
    {
    }

    [[nodiscard]] box bounds() const override
    {
        const vec3 reach{radius_, radius_, radius_};
        return {centre_ - reach, centre_ + reach};
    }

    ANYWHERE void intersect(const ray &path, hit &nearest) const override
    {
        const float closest = dot(centre_ - path.origin, path.direction);
        const vec3 miss = path.origin + path.direction * closest - centre_;
        if (dot(miss, miss) > radius_ * radius_)
            return;
        const float half_chord = sqrtf(radius_ * radius_ - dot(miss, miss));
        const float distance =
            closest + (is_nearer(closest - half_chord, nearest) ? -half_chord : half_chord);
        const vec3 point = path.origin + path.direction * distance;
        if (is_nearer(distance, nearest))
            nearest = {distance, point, unit(point - centre_), look()};
    }

  private:
    friend void describe(ferry::walk &w, sphere &self)
    {
        w(self.centre_, self.radius_);
    }

    vec3 centre_;
    float radius_;
};

// Its corners run anticlockwise, seen from outside.
struct triangle {
    vec3 a, b, c;
};

class mesh : public shape
{
  public:
    mesh(std::vector<triangle> faces, std::shared_ptr<material> look)
        : shape(std::move(look)), faces_(std::move(faces))
    {
    }

    [[nodiscard]] box bounds() const override
    {
        box all{faces_[0].a, faces_[0].a};
        for (const auto &[a, b, c] : faces_)
            all = around(all, {lower(a, lower(b, c)), upper(a, upper(b, c))});
        return all;
    }

    ANYWHERE void intersect(const ray &path, hit &nearest) const override
    {
        for (const auto &[a, b, c] : ferry::view(faces_)) {
            const vec3 normal = cross(b - a, c - a);
            const float distance = dot(a - path.origin, normal) / dot(path.direction, normal);
            const vec3 point = path.origin + path.direction * distance;
            if (is_nearer(distance, nearest) && dot(cross(b - a, point - a), normal) >= 0 &&
                dot(cross(c - b, point - b), normal) >= 0 &&
                dot(cross(a - c, point - c), normal) >= 0)
                nearest = {distance, point, unit(normal), look()};
        }
    }

  private:
    friend void describe(ferry::walk &w, mesh &self)
    {
        w(self.faces_);
    }

    std::vector<triangle> faces_;
};

FERRY_DERIVED(material, matte, metal, glass);
FERRY_DERIVED(shape, sphere, mesh);

#endif
