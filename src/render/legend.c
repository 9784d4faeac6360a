#include "render/legend.h"

void legend_add(struct legend *legend, struct rgb color, struct span label)
{
    legend->swatches[legend->count] = (struct swatch){color, (int)legend->count, label};
    legend->count++;
}
