#include "laws/laws.h"

const Law *const LAWS[] = {&DISKS_LAW_1, &DISKS_LAW_2, &CLOTH_LAW_1, NULL};
