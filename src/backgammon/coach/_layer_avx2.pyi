LAYER: object
