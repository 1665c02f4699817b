namespace geo {
extern const long kKmPerDegree;
long distance(long degrees);
}  // namespace geo
