#include "geo/geo.h"

long geo::distance(long) { return 0; }
