#include "recording/verifier.h"
