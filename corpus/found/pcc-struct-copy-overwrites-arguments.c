struct s_s { int x; int y; };
struct t_s { struct s_s x; struct s_s y; struct s_s z; };
struct t_s a;
int b;
void f(struct t_s c, struct t_s *d, struct s_s e, int *i, int *j) {
  *j = 0;
}
int main(void) {
  f(a, &a, a.x, &b, &b);
  return 0;
}
