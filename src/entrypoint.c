// R looks for this symbol; naming the Rust one here also keeps the linker from dropping it.
void R_init_carenet_extendr(void *dll);
void register_extendr_panic_hook(void);

void R_init_carenet(void *dll) {
  register_extendr_panic_hook();
  R_init_carenet_extendr(dll);
}
