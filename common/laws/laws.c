#include "laws/laws.h"

const Law *const LAWS[] = {&DISKS_LAW_1, &CLOTH_LAW_1, NULL};
