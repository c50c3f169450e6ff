/* png-colours FILE: prints the size of a PNG, and then each row of its pixels as RRGGBB words. */
#include <cairo.h>
#include <stdint.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    cairo_surface_t *image = cairo_image_surface_create_from_png(argc == 2 ? argv[1] : "");
    if (cairo_surface_status(image) != CAIRO_STATUS_SUCCESS) {
        fprintf(stderr, "png-colours: %s\n", cairo_status_to_string(cairo_surface_status(image)));
        return 1;
    }
    int width = cairo_image_surface_get_width(image),
        height = cairo_image_surface_get_height(image);
    const unsigned char *row = cairo_image_surface_get_data(image);
    printf("%d %d\n", width, height);
    for (int y = 0; y < height; y++, row += cairo_image_surface_get_stride(image))
        for (int x = 0; x < width; x++)
            printf("%06x%c", ((const uint32_t *)row)[x] & 0xffffff, x + 1 < width ? ' ' : '\n');
    cairo_surface_destroy(image);
    return 0;
}
