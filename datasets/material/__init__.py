"""The photographs, outlines and ink masks behind the material, fragment and ink-mask networks."""
