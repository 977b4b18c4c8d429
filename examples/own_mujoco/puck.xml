<!-- A disc that two motors push around a table with a post in the middle. -->
<mujoco>
  <option timestep="0.01"/>
  <worldbody>
    <geom type="cylinder" size="0.25 0.1"/>
    <body>
      <joint name="x" type="slide" axis="1 0 0" range="-1 1" damping="5" ref="-0.8"/>
      <joint name="y" type="slide" axis="0 1 0" range="-1 1" damping="5" ref="-0.8"/>
      <geom type="sphere" size="0.08" mass="0.5" pos="-0.8 -0.8 0"/>
    </body>
  </worldbody>
  <actuator>
    <motor joint="x" ctrlrange="-5 5"/>
    <motor joint="y" ctrlrange="-5 5"/>
  </actuator>
</mujoco>
