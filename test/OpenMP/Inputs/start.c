// The programs' @main returns nothing, so the test renames it.
void program(void);

int main(void) {
  program();
  return 0;
}
