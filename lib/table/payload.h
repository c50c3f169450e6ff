/* A plain variable as the payload of a table's row, and back. */
#pragma once

#include "table/table.h"

#define PF_PAYLOAD_OF(variable) ((struct pf_slice){(const char *)&(variable), sizeof(variable)})
/* Copies it, as a payload is not aligned. */
#define PF_PAYLOAD_AS(type, payload) (*(type *)memcpy(&(type){0}, (payload).bytes, sizeof(type)))
