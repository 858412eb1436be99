#include "base/asset.h"

#include <string.h>

const Asset *asset_find(const Asset *assets, const char *name) {
    for (const Asset *asset = assets; asset->name; asset++) {
        if (strcmp(asset->name, name) == 0) return asset;
    }
    return NULL;
}
