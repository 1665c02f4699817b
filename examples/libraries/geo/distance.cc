#include "geo/geo.h"

long geo::distance(long degrees) { return degrees * kKmPerDegree; }
