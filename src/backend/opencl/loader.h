/* Loads OpenCL, numbers its devices, and puts its errors into words. */
#ifndef FY_OPENCL_LOADER_H
#define FY_OPENCL_LOADER_H

#include "backend/opencl/api.h"

#include <ferry.h>
#include <stdbool.h>

enum { FY_OPENCL_MOST_DEVICES = 256 };

/* Usable once OpenCL is loaded. The SVM calls are only for a device that has SVM. */
extern fy_opencl_api fy_cl;

/* Loads OpenCL and finds its devices, unless that is done. Fails if there are none. */
ferry_status fy_opencl_load(void);

/* Go round calls that make, change or wait for something, and do not nest. They take turns where a
 * driver is not thread-safe, and elsewhere do nothing. */
void fy_opencl_begin(void);
void fy_opencl_end(void);

/* Device `index` of all platforms, GPUs first, or NULL past the last. */
fy_cl_device fy_opencl_device_at(int index);

/* A fact of 4 or 8 bytes, and the FY_CL_DEVICE_SVM_ flags, of which there are none if the device or
 * the loader is older than OpenCL 2.0. */
fy_cl_result fy_opencl_read_number(fy_cl_device device, fy_cl_enum question, uint64_t *number);
fy_cl_result fy_opencl_read_svm(fy_cl_device device, fy_cl_flags *svm);

/* The same for showing: 0 if the driver does not say. */
uint64_t fy_opencl_number(fy_cl_device device, fy_cl_enum question);
fy_cl_flags fy_opencl_svm(fy_cl_device device);

/* A text, cut to fit; "" after a failure. */
fy_cl_result fy_opencl_text(fy_cl_device device, fy_cl_enum question, char *text, size_t capacity);

const char *fy_opencl_error_name(fy_cl_result result);

/* Records that the device of this name failed to `action`, such as "copy to the device". */
__attribute__((cold)) ferry_status fy_opencl_fail(const char *name, const char *action,
                                                  fy_cl_result result);

#endif
