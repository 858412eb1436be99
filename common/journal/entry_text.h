/* These declarations are in entry.h, which new code should include instead. */
#pragma once

#include "journal/entry.h"
