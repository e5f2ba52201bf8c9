#include "module.h"

enum { count = 1001 };
static Body bodies[count], scratch[count];

int main(void) {
  Body like = {0, {0, 0, 0}, 0.5, {-3, 70000, -9}}, last;
  OffloadMemRef1D_Body first = {bodies, bodies, 0, {count}, {1}},
                       second = {scratch, scratch, 0, {count}, {1}};
  for (int i = 0; i < count; ++i) {
    Body body = {(int8_t)(i % 100), {1, 2, (float)i}, 2, {0, 0, 0}};
    bodies[i] = body;
  }
  weigh(&last, like, &first, &second, count - 1);
  bool holds = last.field1[2] == count - 1 && last.field3.field1 == 70000;
  for (int i = 0; i < count; ++i)
    holds &= bodies[i].field0 == i % 100 && bodies[i].field1[2] == (float)i &&
             bodies[i].field2 == count && bodies[i].field3.field0 == -3 &&
             bodies[i].field3.field1 == 70000 && bodies[i].field3.field2 == -9;
  return !holds;
}
