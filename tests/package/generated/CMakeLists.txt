cmake_minimum_required(VERSION 3.21)
project(generated C)

find_package(ferry 0.1 REQUIRED) # a later version will do
ferry_generate_opencl(declarations HEADER shape.h OUTPUT kernels/shape.cl.h
                      TYPES shape FLAGS "-DAXES=(1 + 2)" DEPENDS point.h)
