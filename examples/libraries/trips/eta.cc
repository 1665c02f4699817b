#include "geo/geo.h"

extern "C" long hours(long degrees) { return geo::distance(degrees) / 74; }
