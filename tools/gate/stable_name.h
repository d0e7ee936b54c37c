/* Names for frames and sites that stay the same when the code around them is edited. */
#pragma once

/* A frame or a site's label without its file, line or offset, and without the numbers that a
 * compiler gives to lambdas and anonymous classes: "com.shop.Cart$1.lambda$save$0(Cart.java:88)"
 * becomes "com.shop.Cart.save". It is one line that is safe for a terminal. The caller frees it. */
char *stable_name(const char *label);
