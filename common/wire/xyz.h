/* States in the extended XYZ format, which ASE and OVITO read. */
#pragma once

#include "wire/frame.h"

/* Each frame describes its own columns, so a file may hold several scenes and both models. */
void xyz_add_frame(Buffer *out, const Frame *frame);
