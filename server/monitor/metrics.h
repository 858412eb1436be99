/* These declarations are in monitor.h, which new code should include instead. */
#pragma once

#include "server/monitor/monitor.h"
