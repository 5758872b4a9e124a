require "./storm"

class Upper < Storm::Bolt
  def process(tuple)
    emit([tuple.values[0].upcase], anchor: tuple)
    ack(tuple)
  end
end

Upper.new.run
