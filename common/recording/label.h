/* These declarations are in reader.h, which new code should include instead. */
#pragma once

#include "recording/reader.h"
