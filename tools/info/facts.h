/* What each kind of device has to say of itself, as members of its JSON object. */
#ifndef TOOLS_FACTS_H
#define TOOLS_FACTS_H

#include <ferry.h>
#include <jansson.h>

void add_cuda_facts(json_t *facts, const ferry_device_entry *entry, int index);
void add_opencl_facts(json_t *facts, const ferry_device_entry *entry, int index);
void add_cpu_facts(json_t *facts, const ferry_device_entry *entry, int index);

#endif
