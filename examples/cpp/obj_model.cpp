// A kernel reads a model in tinyobjloader's own types, and measures each shape.
// usage: obj_model FILE.obj
#include "geometry.hpp"
#include "kernel.h"

#include <ferry.hpp>
#include <tiny_obj_loader.h>

// shape_t and all that it holds are aggregates. These two need a description, which stands in their
// namespace so that ferry finds it.
namespace tinyobj
{

// It has a constructor.
static void describe(ferry::walk &w, attrib_t &self)
{
    w(self.vertices, self.vertex_weights, self.normals, self.texcoords, self.texcoord_ws,
      self.colors, self.skin_weights);
}

// It has a std::map.
static void describe(ferry::walk &w, material_t &self)
{
    w(self.name, self.ambient_texname, self.diffuse_texname, self.specular_texname,
      self.specular_highlight_texname, self.bump_texname, self.displacement_texname,
      self.alpha_texname, self.reflection_texname, self.roughness_texname, self.metallic_texname,
      self.sheen_texname, self.emissive_texname, self.normal_texname);
    w(self.ambient_texopt, self.diffuse_texopt, self.specular_texopt,
      self.specular_highlight_texopt, self.bump_texopt, self.displacement_texopt, self.alpha_texopt,
      self.reflection_texopt, self.roughness_texopt, self.metallic_texopt, self.sheen_texopt,
      self.emissive_texopt, self.normal_texopt);
    w.host_only(self.unknown_parameter);
}

} // namespace tinyobj

struct measures {
    float area;
    vec3 colour;       // the mean, by area
    char material[32]; // of the last face that has one
};

struct model {
    tinyobj::attrib_t attributes;
    std::vector<tinyobj::shape_t> shapes;
    std::vector<tinyobj::material_t> materials;
    std::vector<measures> results;
};

SHARED vec3 corner(const model &all, tinyobj::index_t index)
{
    const float *xyz =
        &ferry::view(all.attributes.vertices)[3 * static_cast<size_t>(index.vertex_index)];
    return {xyz[0], xyz[1], xyz[2]};
}

KERNEL(measure, model, all, i)
{
    const tinyobj::mesh_t &mesh = ferry::view(all->shapes)[i].mesh;
    const auto materials = ferry::view(mesh.material_ids);
    measures found{};
    for (size_t face = 0; face < materials.size(); face++) {
        const tinyobj::index_t *corners = &ferry::view(mesh.indices)[3 * face];
        const vec3 a = corner(*all, corners[0]), b = corner(*all, corners[1]),
                   c = corner(*all, corners[2]);
        const float area = length(cross(b - a, c - a)) / 2;
        found.area += area;
        if (materials[face] < 0)
            continue;
        const tinyobj::material_t &look =
            ferry::view(all->materials)[static_cast<size_t>(materials[face])];
        found.colour =
            found.colour + vec3{look.diffuse[0], look.diffuse[1], look.diffuse[2]} * area;
        const auto name = ferry::view(look.name);
        for (size_t at = 0; at + 1 < sizeof found.material; at++)
            found.material[at] = at < name.size() ? name[at] : '\0';
    }
    found.colour = found.colour * (found.area > 0 ? 1 / found.area : 0);
    ferry::view(all->results)[i] = found;
}

static model load(const char *path)
{
    tinyobj::ObjReader reader;
    if (!reader.ParseFromFile(path))
        throw std::runtime_error(reader.Error());
    model all{reader.GetAttrib(), reader.GetShapes(), reader.GetMaterials(), {}};
    for (const tinyobj::shape_t &shape : all.shapes)
        for (const tinyobj::index_t &index : shape.mesh.indices)
            require(static_cast<size_t>(index.vertex_index) < all.attributes.vertices.size() / 3,
                    "a face names a vertex that is not there");
    require(!all.shapes.empty(), "the file has no shapes");
    all.results.resize(all.shapes.size());
    return all;
}

int main(int argc, char **argv)
try {
    require(argc == 2, "usage: obj_model FILE.obj");
    model all = load(argv[1]);
    const ferry::device gpu(open_example_device());

    auto mirror = ferry::send(gpu, all);
    LAUNCH(gpu.get(), measure, mirror.root(), all.shapes.size());
    mirror.pull();

    for (size_t i = 0; i < all.shapes.size(); i++) {
        const measures found = all.results[i];
        printf("%-16s area %10.2f  colour %.2f %.2f %.2f  %s\n", all.shapes[i].name.c_str(),
               found.area, found.colour.x, found.colour.y, found.colour.z, found.material);
        measure(&all, i);
        const measures &expected = all.results[i];
        require(found.area == expected.area && length(found.colour - expected.colour) == 0 &&
                    strcmp(found.material, expected.material) == 0,
                "the host measures this shape differently");
    }
    return EXIT_SUCCESS;
} catch (const std::exception &failure) {
    require(false, failure.what());
}
